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
    if (is_lit_from(args.trials[trial], args.samples.at[slot].origin, args.samples.at[slot].normal, args.samples.at[slot].lift))
        atomicOr(args.sunlit.at[slot], 1u << trial);
}
