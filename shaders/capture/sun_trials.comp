#version 460
#extension GL_GOOGLE_include_directive : require
// Traces one trial of the sun's direction from one sample.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

void main()
{
    if (!has_item())
        return;
    uint slot = item() % LIGHT_SAMPLES, trial = item() / LIGHT_SAMPLES;
    bool faces_it = dot(args.samples.at[slot].normal, args.trials[trial]) > 0.0;
    vec3 start = raised_towards(args.samples.at[slot].origin, args.samples.at[slot].normal, args.samples.at[slot].lift, args.trials[trial]);
    Hit hit;
    if (!trace(start, args.trials[trial], faces_it ? 1e9 : 0.0, hit) && faces_it)
        atomicOr(args.sunlit.at[slot], 1u << trial);
}
