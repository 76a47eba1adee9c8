#version 460
#extension GL_GOOGLE_include_directive : require
// Lists each splat's runs of points, as far as there is room, and counts them all.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/transport/caster.glsl"

const uint COUNTING_LIMIT = 1u << 30;

void main()
{
    uint splat = has_item() ? item() : args.first;
    uvec2 lattice = load_caster(splat, args.spacing).lattice;
    uint count = has_item() ? (lattice.x * lattice.y + RUN_POINTS - 1) / RUN_POINTS : 0;
    uint first = take_numbers(COUNT_RUNS, count, COUNTING_LIMIT);
    for (uint run = 0; run < count && first + run < args.run_capacity; run++)
        args.runs.at[first + run] = uvec2(splat, run * RUN_POINTS);
}
