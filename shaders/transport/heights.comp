#version 460
#extension GL_GOOGLE_include_directive : require
// Counts the surfels at each height, from which the host finds the ground.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

void main()
{
    if (!has_item())
        return;
    float height = dot(unpack_disc(load2(TRANSPORT.surfels, item())).centre - TRANSPORT.subject, args.up);
    atomicAdd(args.results.at[uint(clamp(height * HEIGHT_BIN_STEPS + float(HEIGHT_BINS / 2), 0.0, float(HEIGHT_BINS - 1)))], 1);
}
