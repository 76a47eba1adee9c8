#version 460
#extension GL_GOOGLE_include_directive : require
// Finds which of a brick's voxels are opaque and which of its cells hold anything, and numbers them.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

// In a capture, a few voxels that only just count as opaque are where faint splats happen to cross.
// They would spot whatever lies behind the haze.
bool is_a_stray(uvec2 opaque, uint densest)
{
    return args.has_a_capture != 0 && bitCount(opaque.x) + bitCount(opaque.y) <= 6 && densest < 2 * OPAQUE_WEIGHT;
}

void main()
{
    uint number = has_item() ? item() : args.first;
    uvec2 opaque = uvec2(0);
    uint cells = 0, heaviest = 0, densest = 0;
    [[unroll]] for (uint corner = 0; corner < 8; corner++) {
        uint total = 0;
        for (uint bit = 8 * corner; bit < 8 * corner + 8; bit++) {
            uint weight = has_item() ? args.weights.at[64 * number + bit] : 0;
            opaque[corner / 4] |= uint(weight >= OPAQUE_WEIGHT) << bit % 32;
            total += min(weight, OPAQUE_WEIGHT);
            densest = max(densest, weight);
        }
        cells |= uint(total >= LEAST_CELL_WEIGHT) << corner;
        heaviest = max(heaviest, total << 3 | corner);
    }
    opaque = is_a_stray(opaque, densest) ? uvec2(0) : opaque;
    // Every brick has a cell, since points in the air take their light from its first.
    cells |= uint(has_item()) << (heaviest & 7);
    uint first_surfel = take_numbers(COUNT_SURFELS, bitCount(opaque.x) + bitCount(opaque.y), NOWHERE);
    uint first_cell = take_numbers(COUNT_CELLS, bitCount(cells), NOWHERE);
    if (has_item())
        TRANSPORT.bricks.at[number] = uvec4(opaque, first_surfel, cells | first_cell << 8);
}
