#version 460
#extension GL_GOOGLE_include_directive : require
// One level of the tree of boxes.
#include "shaders/lib/prelude.glsl"

#include "shaders/lib/splat.glsl"

#include "shaders/layout/normals.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(normals_args);

#include "shaders/lib/item.glsl"

cell_box box_of_cell(uint cell)
{
    cell_box box = cell_box(vec3(3e38), vec3(-3e38));
    if (cell >= args.cell_count)
        return box;
    chunk home = args.chunks.at[cell / CHUNK_CELLS];
    uint first = cell % CHUNK_CELLS * CELL_SPLATS;
    for (uint splat = first; splat < min(first + CELL_SPLATS, home.count); splat++) {
        vec3 position = splat_position(home.planes, splat);
        box = cell_box(min(box.low, position), max(box.high, position));
    }
    return box;
}

void main()
{
    if (!has_item())
        return;
    uint node = args.level + item();
    if (node >= args.leaf_count) {
        args.tree.at[node] = box_of_cell(node - args.leaf_count);
    } else {
        cell_box left = args.tree.at[2 * node], right = args.tree.at[2 * node + 1];
        args.tree.at[node] = cell_box(min(left.low, right.low), max(left.high, right.high));
    }
}
