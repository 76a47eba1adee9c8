#version 460
#extension GL_GOOGLE_include_directive : require
// Finds the cells whose boxes are nearest to the middle of each cell's own.
#include "shaders/lib/prelude.glsl"

#include "shaders/lib/splat.glsl"

#include "shaders/layout/normals.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(normals_args);

#include "shaders/lib/item.glsl"

// Far more than a real scene takes. It keeps the time linear for any other, and the loop within
// lavapipe's budget.
const uint STEP_LIMIT = 4096;

float distances[CELL_NEIGHBOURS];
uint cells[CELL_NEIGHBOURS];

void insert(float distance, uint cell)
{
    [[unroll]] for (uint i = 0; i < CELL_NEIGHBOURS; i++) {
        bool nearer = distance < distances[i];
        float farther_distance = nearer ? distances[i] : distance;
        uint farther_cell = nearer ? cells[i] : cell;
        distances[i] = nearer ? distance : distances[i];
        cells[i] = nearer ? cell : cells[i];
        distance = farther_distance;
        cell = farther_cell;
    }
}

void main()
{
    if (!has_item())
        return;
    [[unroll]] for (uint i = 0; i < CELL_NEIGHBOURS; i++) {
        distances[i] = 1e38;
        cells[i] = NO_CELL;
    }
    uint cell = item();
    cell_box own = args.tree.at[args.leaf_count + cell];
    vec3 middle = 0.5 * own.low + 0.5 * own.high;
    insert(-1.0, cell);

    // Climbs from the cell, searching the subtree beside each ancestor: near cells come first, and
    // prune the rest.
    uint top = own.low.x <= own.high.x ? (args.leaf_count + cell) ^ 1 : 0;
    uint node = top;
    for (uint step = 0; step < STEP_LIMIT && top > 1; step++) {
        cell_box box = args.tree.at[node];
        vec3 gap = min(max(max(box.low - middle, middle - box.high), 0.0), 1e19);
        bool near = dot(gap, gap) < distances[CELL_NEIGHBOURS - 1];
        if (near && node < args.leaf_count) {
            node *= 2;
            continue;
        }
        if (near)
            insert(dot(gap, gap), node - args.leaf_count);
        int finished_levels = findLSB(~node);
        if (finished_levels >= findMSB(node) - findMSB(top)) {
            top = (top >> 1) ^ 1;
            node = top;
        } else {
            node = (node >> finished_levels) + 1;
        }
    }
    [[unroll]] for (uint i = 0; i < CELL_NEIGHBOURS; i++)
        args.neighbours.at[cell * CELL_NEIGHBOURS + i] = cells[i];
}
