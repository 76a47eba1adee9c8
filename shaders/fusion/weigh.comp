#version 460
#extension GL_GOOGLE_include_directive : require
// Adds up how many points the splats would draw in an average view.
#include "shaders/lib/prelude.glsl"

#include "shaders/fusion/common.glsl"

void main()
{
    if (!has_item())
        return;
    float area = footprint_of(load_blob(item()), item() % FUSION_VIEWS).area;
    // The sum stops short of wrapping.
    if (atomicOr(args.area.at[0], 0) < 1u << 31)
        atomicAdd(args.area.at[0], uint(min(area, POINT_LIMIT) + chance_of(item(), 0).x));
}
