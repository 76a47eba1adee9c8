#include "renderer/scene/kd.h"

#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "shaders/layout/scene.h"

enum {
    RUN_POINTS = 32,
    /* Deeper cells are halved by count, which bounds the work on any input. */
    UNEVEN_DEPTH_LIMIT = 40,
    /* Halving 2^32 points takes fewer than 32 further levels. */
    CELL_STACK_SIZE = UNEVEN_DEPTH_LIMIT + 32,
};

struct cell {
    uint32_t first, count;
    unsigned depth;
};

struct box points_box(const struct point *points, uint32_t count)
{
    /* Two boxes, since each comparison waits for the one before it. */
    struct box even = box_empty();
    struct box odd = box_empty();
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        box_add(&even, points[i].at);
        box_add(&odd, points[i + 1].at);
    }
    box_add(&odd, points[count - 1].at);
    box_add(&even, odd.low);
    box_add(&even, odd.high);
    return even;
}

static void swap(struct point *a, struct point *b)
{
    struct point kept = *a;
    *a = *b;
    *b = kept;
}

/* Both partitions swap at every step: a branch here would be guessed wrong half the time. */
uint32_t points_partition(struct point *points, uint32_t count, int axis, float plane)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_below = points[i].at[axis] < plane;
        swap(&points[i], &points[below]);
        below += is_below;
    }
    return below;
}

/* Orders by one coordinate and then by index, so no two points tie. */
static int64_t key_of(const struct point *point, int axis)
{
    int32_t bits;
    memcpy(&bits, &point->at[axis], sizeof bits);
    return (int64_t)(bits < 0 ? bits ^ INT32_MAX : bits) * ((int64_t)1 << 32) + point->index;
}

static uint32_t partition_by_key(struct point *points, uint32_t count, int axis, int64_t pivot)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_below = key_of(&points[i], axis) < pivot;
        swap(&points[i], &points[below]);
        below += is_below;
    }
    return below;
}

/* The best of three random points, for a cut at `rank`. */
static uint32_t choose_pivot(const struct point *points, uint32_t count, int axis, uint32_t rank,
                             uint64_t *random)
{
    uint32_t picks[3];
    int64_t keys[3];
    for (int i = 0; i < 3; i++) {
        *random = hash_word(*random, 0);
        picks[i] = (uint32_t)((*random >> 32) * count >> 32);
        keys[i] = key_of(&points[picks[i]], axis);
    }
    int wanted = (3 * rank >= count) + (3 * rank >= 2 * count);
    int first = (keys[0] > keys[1]) + (keys[0] > keys[2]);
    int second = (keys[1] >= keys[0]) + (keys[1] > keys[2]);
    return picks[first == wanted ? 0 : 2 - (second == wanted)];
}

/* Moves the `rank` lowest points to the front. */
static void select_lowest(struct point *points, uint32_t count, int axis, uint32_t rank,
                          uint64_t *random)
{
    while (rank > 0 && rank < count) {
        struct point *last = &points[count - 1];
        swap(&points[choose_pivot(points, count, axis, rank, random)], last);
        uint32_t below = partition_by_key(points, count - 1, axis, key_of(last, axis));
        swap(&points[below], last);
        if (rank <= below) {
            count = below;
        } else {
            points += below + 1;
            count -= below + 1;
            rank -= below + 1;
        }
    }
}

/* Cuts near the middle in space, not at the median, so that a few far points end up together
 * instead of stretching many chunks. The smaller side is the one that is filled up to whole
 * chunks, which leaves the larger side free of them. */
static uint32_t uneven_cut(uint32_t count, uint32_t below)
{
    uint32_t cut = below < count / 2 ? (uint32_t)round_up(below, CHUNK_SPLATS)
                                     : below / CHUNK_SPLATS * CHUNK_SPLATS;
    uint32_t last = (count - 1) / CHUNK_SPLATS * CHUNK_SPLATS;
    return (uint32_t)min_u64(max_u64(cut, CHUNK_SPLATS), last);
}

/* The largest power of two below `count`. */
static uint32_t even_cut(uint32_t count)
{
    return 1U << (31 - __builtin_clz(count - 1));
}

/* Returns the size of the first of the two cells. */
static uint32_t split(struct point *points, const struct cell *cell, uint64_t *random)
{
    struct box box = points_box(points, cell->count);
    int axis = box_longest_axis(&box);
    uint32_t below = points_partition(points, cell->count, axis, box_middle(&box, axis));
    bool even = cell->count <= CHUNK_SPLATS || cell->depth >= UNEVEN_DEPTH_LIMIT || below == 0;
    uint32_t cut = even ? even_cut(cell->count) : uneven_cut(cell->count, below);
    if (cut < below)
        select_lowest(points, below, axis, cut, random);
    else
        select_lowest(points + below, cell->count - below, axis, cut - below, random);
    return cut;
}

/* Places each index by counting the lower ones, which vectorises where a sort would branch. */
static void write_run(const struct point *points, uint32_t count, uint32_t *indices)
{
    int32_t run[RUN_POINTS];
    for (uint32_t i = 0; i < RUN_POINTS; i++)
        run[i] = i < count ? (int32_t)points[i].index : INT32_MAX;
    int32_t places[RUN_POINTS] = {0};
    for (uint32_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (uint32_t other = 0; other < RUN_POINTS; other++)
            places[other] += run[i] < run[other];
    for (uint32_t i = 0; i < count; i++)
        indices[places[i]] = points[i].index;
}

void points_order(struct point *points, uint32_t count, uint32_t *indices)
{
    /* Pivots change the time taken but never the result, so no file can be built to defeat them. */
    uint64_t random = (uint64_t)time(NULL) ^ (uintptr_t)points;
    struct cell stack[CELL_STACK_SIZE] = {{.count = count}};
    for (size_t size = 1; size > 0;) {
        struct cell cell = stack[--size];
        if (cell.count <= RUN_POINTS) {
            write_run(points + cell.first, cell.count, indices + cell.first);
            continue;
        }
        uint32_t cut = split(points + cell.first, &cell, &random);
        stack[size++] = (struct cell){cell.first + cut, cell.count - cut, cell.depth + 1};
        stack[size++] = (struct cell){cell.first, cut, cell.depth + 1};
    }
}
