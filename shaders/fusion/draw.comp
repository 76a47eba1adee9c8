#version 460
#extension GL_GOOGLE_include_directive : require
// Draws one splat in one view as points, of which the nearest wins. They cover a pixel about as
// often as the splat would, so nothing needs sorting (Enderton et al. 2010, "Stochastic Transparency").
#include "shaders/lib/prelude.glsl"

#include "shaders/fusion/common.glsl"

void main()
{
    if (!has_item())
        return;
    uint map = item() / args.splat_count, view = args.first_view + map, splat = item() % args.splat_count;
    Footprint f = footprint_of(load_blob(splat), view);
    vec2 chance = chance_of(splat, view);
    float points = min(f.area, POINT_LIMIT) * min(args.area_limit / min(float(args.area.at[0]) + 1.0, 2147483648.0), 1.0);
    for (float k = chance.x; k < points; k++) {
        vec3 point = point_of(f, k / points, chance.y + 0.381966 * k);
        if (is_in_map(point.xy))
            atomicMax(args.nearness.at[pixel_index(map, point.xy)], floatBitsToUint(max(point.z, 1.0)));
    }
}
