#version 460
#extension GL_GOOGLE_include_directive : require
// Numbers the bricks that are heavy enough to store. A workgroup takes 4x4x4 of the grid.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

void main()
{
    ivec3 brick = 4 * place_in_box(item() / 64, (grid_bricks() + 3) / 4) + place_in_box(item() % 64, ivec3(4));
    bool is_inside = has_item() && is_in_grid(BRICK_SIDE * brick);
    bool is_stored = is_inside && TRANSPORT.grid.at[grid_index(brick)] >= 2 * LEAST_CELL_WEIGHT;
    uint number = take_numbers(COUNT_BRICKS, uint(is_stored), NOWHERE);
    if (is_inside)
        TRANSPORT.grid.at[grid_index(brick)] = is_stored ? number << 8 : BRICK_DISTANCE_LIMIT;
}
