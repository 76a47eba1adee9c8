#version 460
#extension GL_GOOGLE_include_directive : require
// Smooths a patch's light as a frame's is smoothed, and divides its colour by it.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

void main()
{
    if (!has_item())
        return;
    uvec2 own = load2(args.unsmoothed, item());
    vec3 bounce = rgbe_decode(own.x);
    vec4 shares = unpackUnorm4x8(own.y);
    float total = 1.0, own_sun = shares.z, edge = 0.0;
    for (uint k = 0; k < PATCH_NEIGHBOURS; k++) {
        Neighbour other = neighbour_of(item(), k);
        uvec2 words = load2(args.unsmoothed, other.number);
        bounce += other.weight * rgbe_decode(words.x);
        shares += other.weight * unpackUnorm4x8(words.y);
        total += other.weight;
        edge = max(edge, min(10.0 * other.weight, 1.0) * abs(unpackUnorm4x8(words.y).z - own_sun));
    }
    bounce /= total;
    shares = vec4(shares.xyz / total, smoothstep(0.5, 1.0, edge));
    Patch p = load_patch(item());
    vec3 light = captured_ambient(p.normal, shares.x, bounce) + shares.z * captured_sun(p.normal);
    vec3 albedo = min(rgbe_decode(args.colors.at[item()]) / light, GREATEST_ALBEDO);
    CAPTURED.patches.at[item()] = uvec4(rgbe_encode(bounce), 0, packUnorm4x8(shares), rgbe_encode(light));
    args.spread.at[item()] = vec4(albedo, 1.0) * (p.lift > 0.0 ? 1.001 - shares.w : 1e-6);
}
