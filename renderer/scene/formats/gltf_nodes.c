#include "renderer/scene/formats/gltf_nodes.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/base/geometry.h"
#include "renderer/scene/formats/gltf_buffers.h"

/* Breadth first, so that no depth of nesting can exhaust the stack. */
struct walk {
    const json_t *root;
    const json_t *nodes;
    bool *seen;
    struct step {
        size_t node;
        struct affine parent_to_world;
    } * queue;
    size_t queued;
};

static bool optional_numbers(const json_t *node, const char *key, size_t count, double *out,
                             struct error *err)
{
    const json_t *value = json_object_get(node, key);
    return !value || document_numbers(value, count, out) ||
           unreadable(err, "the %s of a glTF node must have %zu numbers", key, count);
}

static bool local_transform(const json_t *node, struct affine *local, struct error *err)
{
    double matrix[16] = {0};
    double translation[3] = {0};
    double xyzw[4] = {0, 0, 0, 1};
    double scale[3] = {1, 1, 1};
    if (!optional_numbers(node, "matrix", 16, matrix, err) ||
        !optional_numbers(node, "translation", 3, translation, err) ||
        !optional_numbers(node, "rotation", 4, xyzw, err) ||
        !optional_numbers(node, "scale", 3, scale, err))
        return false;
    if (!json_object_get(node, "matrix")) {
        const double wxyz[4] = {xyzw[3], xyzw[0], xyzw[1], xyzw[2]};
        struct m3 columns = m3_transpose(m3_from_quaternion(wxyz));
        for (size_t column = 0; column < 3; column++)
            v3_store(matrix + 4 * column, v3_scale(columns.rows[column], scale[column]));
        memcpy(matrix + 12, translation, sizeof translation);
    }
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            local->rows[row][column] = matrix[4 * column + row];
    return true;
}

static bool enqueue(struct walk *walk, const json_t *indices, const struct affine *parent_to_world,
                    struct error *err)
{
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *index = json_array_get(indices, i);
        if (!gltf_item(walk->root, "nodes", index, err))
            return false;
        size_t node = (size_t)json_number_value(index);
        if (walk->seen[node])
            return unreadable(err, "the glTF node %zu has two parents, or is its own ancestor",
                              node);
        walk->seen[node] = true;
        walk->queue[walk->queued++] = (struct step){node, *parent_to_world};
    }
    return true;
}

static bool enqueue_orphans(struct walk *walk, struct error *err)
{
    size_t count = json_array_size(walk->nodes);
    for (size_t node = 0; node < count; node++)
        if (!enqueue(walk, json_object_get(json_array_get(walk->nodes, node), "children"),
                     &AFFINE_IDENTITY, err))
            return false;
    walk->queued = 0;
    for (size_t node = 0; node < count; node++) {
        walk->seen[node] = !walk->seen[node];
        if (walk->seen[node])
            walk->queue[walk->queued++] = (struct step){node, AFFINE_IDENTITY};
    }
    return true;
}

static bool enqueue_roots(struct walk *walk, struct error *err)
{
    const json_t *scene = json_array_get(json_object_get(walk->root, "scenes"), 0);
    if (!scene)
        return enqueue_orphans(walk, err);
    const json_t *chosen = json_object_get(walk->root, "scene");
    if (chosen)
        scene = gltf_item(walk->root, "scenes", chosen, err);
    return scene && enqueue(walk, json_object_get(scene, "nodes"), &AFFINE_IDENTITY, err);
}

static bool visit_queue(struct walk *walk, gltf_mesh_visitor *visit, void *context,
                        struct error *err)
{
    for (size_t i = 0; i < walk->queued; i++) {
        const json_t *node = json_array_get(walk->nodes, walk->queue[i].node);
        struct affine local;
        if (!local_transform(node, &local, err))
            return false;
        struct affine to_world = affine_product(&walk->queue[i].parent_to_world, &local);
        const json_t *mesh = json_object_get(node, "mesh");
        if (json_object_get(json_object_get(node, "extensions"), "EXT_mesh_gpu_instancing"))
            return unreadable(
                err, "the glTF uses EXT_mesh_gpu_instancing; export it with a node for each copy");
        if (mesh && !(gltf_item(walk->root, "meshes", mesh, err) &&
                      visit(context, (size_t)json_number_value(mesh), &to_world, err)))
            return false;
        if (!enqueue(walk, json_object_get(node, "children"), &to_world, err))
            return false;
    }
    return true;
}

bool gltf_visit_meshes(const json_t *root, gltf_mesh_visitor *visit, void *context,
                       struct error *err)
{
    struct walk walk = {.root = root, .nodes = json_object_get(root, "nodes")};
    size_t count = json_array_size(walk.nodes);
    bool done = true;
    if (count == 0) {
        for (size_t mesh = 0; done && mesh < json_array_size(json_object_get(root, "meshes"));
             mesh++)
            done = visit(context, mesh, &AFFINE_IDENTITY, err);
        return done;
    }
    walk.seen = calloc(count, sizeof *walk.seen);
    walk.queue = calloc(count, sizeof *walk.queue);
    done = walk.seen && walk.queue
               ? enqueue_roots(&walk, err) && visit_queue(&walk, visit, context, err)
               : error_out_of_memory(err);
    free(walk.seen);
    free(walk.queue);
    return done;
}
