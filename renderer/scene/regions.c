#include "renderer/scene/regions.h"

#include <stdlib.h>

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "renderer/scene/kd.h"

enum {
    SPLATS_A_SAMPLE = 128,
    REGION_SAMPLES = 256, /* at most, so about 32,000 splats */
    DEPTH_LIMIT = 48,
    BATCH = 32,
};

/* A leaf is its own child, with a plane that nothing reaches. */
struct node {
    float plane;
    uint8_t axis;
    uint16_t child; /* the lower one; the upper one follows it */
    uint16_t region;
};

struct region_tree {
    uint32_t node_count, region_count;
    struct node nodes[2 * REGION_LIMIT];
};

/* The place in each stretch varies, or a file laid out on a grid would be sampled along a line. */
static uint32_t take_samples(const struct records *records, struct point *samples)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < records->count / SPLATS_A_SAMPLE; i++) {
        uint32_t offset = (uint32_t)(hash_word(hash_word(0, i), 0) % SPLATS_A_SAMPLE);
        const uint32_t *record = record_at(records, i * SPLATS_A_SAMPLE + offset);
        if (record[0] != RECORD_DROPPED)
            record_position(record, samples[count++].at);
    }
    return count;
}

static void grow(struct region_tree *tree, uint16_t index, struct point *samples, uint32_t count,
                 unsigned depth)
{
    struct node *node = &tree->nodes[index];
    uint32_t below = 0;
    if (count > REGION_SAMPLES && depth < DEPTH_LIMIT &&
        tree->node_count + 2 <= COUNT_OF(tree->nodes)) {
        struct box box = points_box(samples, count);
        node->axis = (uint8_t)box_longest_axis(&box);
        node->plane = box_middle(&box, node->axis);
        below = points_partition(samples, count, node->axis, node->plane);
    }
    if (below == 0 || below == count) {
        *node = (struct node){INFINITY, 0, index, (uint16_t)tree->region_count++};
        return;
    }
    node->child = (uint16_t)tree->node_count;
    tree->node_count += 2;
    grow(tree, node->child, samples, below, depth + 1);
    grow(tree, node->child + 1, samples + below, count - below, depth + 1);
}

struct region_tree *region_tree_create(const struct records *records, struct error *err)
{
    struct region_tree *tree = calloc(1, sizeof *tree);
    struct point *samples = calloc(records->count / SPLATS_A_SAMPLE + 1, sizeof *samples);
    if (tree && samples) {
        tree->node_count = 1;
        grow(tree, 0, samples, take_samples(records, samples), 0);
    } else {
        error_out_of_memory(err);
        free(tree);
        tree = NULL;
    }
    free(samples);
    return tree;
}

void region_tree_destroy(struct region_tree *tree)
{
    free(tree);
}

uint32_t region_count(const struct region_tree *tree)
{
    return tree->region_count;
}

/* A batch goes down level by level, so that its loads overlap. */
static void find_batch(const struct region_tree *tree, const struct records *records,
                       uint32_t first, uint32_t count, uint16_t *regions)
{
    float positions[BATCH][3];
    uint32_t at[BATCH] = {0};
    for (uint32_t i = 0; i < count; i++)
        record_position(record_at(records, first + i), positions[i]);
    for (uint32_t moved = 1; moved;) {
        moved = 0;
        for (uint32_t i = 0; i < count; i++) {
            const struct node *node = &tree->nodes[at[i]];
            uint32_t next = node->child + (positions[i][node->axis] >= node->plane);
            moved |= next ^ at[i];
            at[i] = next;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        regions[i] = isnan(positions[i][0]) ? REGION_NONE : tree->nodes[at[i]].region;
}

void regions_find(const struct region_tree *tree, const struct records *records, uint32_t first,
                  uint32_t count, uint16_t *regions)
{
    for (uint32_t done = 0; done < count; done += BATCH)
        find_batch(tree, records, first + done, (uint32_t)min_u64(BATCH, count - done),
                   regions + done);
}
