#version 460
#extension GL_GOOGLE_include_directive : require
// Smooths a patch's light as a frame's is smoothed, adds the sun, and divides its colour by the sum.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

vec4 ambient_of(uint number)
{
    uvec4 words = load4(args.unsmoothed, number);
    return vec4(rgbe_decode(words.x), unpackHalf2x16(words.z).x);
}

void main()
{
    if (!has_item())
        return;
    vec4 sum = ambient_of(item());
    float total = 1.0;
    for (uint k = 0; k < PATCH_NEIGHBOURS; k++) {
        uint neighbour = TRANSPORT.neighbours.at[k * patch_count() + item()];
        float weight = float(neighbour >> 24) / 255.0;
        sum += weight * ambient_of(neighbour & 0xffffff);
        total += weight;
    }
    sum /= total;
    Patch p = load_patch(item());
    float depth = depth_of_surface(p);
    float sunlit = captured_sun_visibility(patch_origin(p) - depth * p.normal, p.normal, depth);
    vec3 light = captured_ambient(p.normal, sum.a, sum.rgb) + sunlit * captured_sun(p.normal);
    vec3 albedo = min(rgbe_decode(args.colors.at[item()]) / light, GREATEST_ALBEDO);
    CAPTURED.patches.at[item()] = uvec4(rgbe_encode(sum.rgb), rgbe_encode(albedo), packHalf2x16(vec2(sum.a, 0.5)), rgbe_encode(light));
}
