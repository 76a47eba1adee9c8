#version 460
#extension GL_GOOGLE_include_directive : require
// The main scene's captured light on a patch of the common transport.
#include "shaders/lib/prelude.glsl"

#include "shaders/staging/common.glsl"

void main()
{
    if (!has_item())
        return;
    Disc plane = unpack_disc(load4(args.cells, item() % args.cell_count).xy);
    vec3 normal = item() < args.cell_count ? plane.normal : -plane.normal;
    // From the cell's very middle, so that where the two grids are alike this is a copy.
    vec3 middle = 2.0 * floor(0.5 * plane.centre) + 1.0;
    float weight;
    Captured here = captured_at(middle * args.ratio + args.offset, normal, 1.0, weight);
    vec3 light = captured_ambient(normal, here.shares.x, here.bounce) + here.shares.z * captured_sun(normal);
    args.patches.at[item()] = uvec4(rgbe_encode(here.bounce), rgbe_encode(here.base_color), packUnorm4x8(here.shares), rgbe_encode(light));
}
