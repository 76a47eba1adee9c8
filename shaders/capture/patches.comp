#version 460
#extension GL_GOOGLE_include_directive : require
// The fitted light on a patch, and its roughness.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

const uint SUN_RAYS = 4;
// How much the sRGB brightness of a matte surface varies with the view, and that of a glossy one.
const vec2 VARIATIONS = vec2(0.015, 0.04);

float sun_visibility(Patch p)
{
    float lift = depth_of_surface(p), reaching = 0.0;
    vec3 surface = patch_origin(p) - lift * p.normal;
    vec2 jitter = jitter_at(ivec3(p.centre) >> 1);
    for (uint ray = 0; ray < SUN_RAYS && p.lift > 0.0 && CAPTURED.sun != vec3(0.0); ray++) {
        float radius = 2.0 * args.sun_deviation * sqrt((float(ray) + jitter.x) / float(SUN_RAYS));
        float angle = 2.0 * PI * (jitter.y + 0.382 * float(ray));
        vec3 way = normalize(CAPTURED.sun_direction + tangents_of(CAPTURED.sun_direction) * vec2(cos(angle), sin(angle)) * radius);
        reaching += is_lit_from(way, surface, p.normal, lift) ? 1.0 : 0.0;
    }
    return reaching / float(SUN_RAYS);
}

// Over the directions from which it was seen. Training leaves the others free.
float variation_with_view(Patch p)
{
    vec4 low = unpackSnorm4x8(load2(TRANSPORT.materials, cell_of(p.number)).y);
    vec4 high = unpackSnorm4x8(load4(TRANSPORT.cells, cell_of(p.number)).w);
    vec3 sums = vec3(1e-6, 0.0, 0.0);
    for (uint beam = 0; beam < BEAMS && p.lift > 0.0; beam += 2) {
        float cosine = dot(args.beams.axes[beam], p.normal), basis[HARMONICS];
        vec3 way = sign(cosine) * args.beams.axes[beam];
        harmonic_basis(-way, basis);
        float value = SHEEN_LIMIT * (dot(low, vec4(basis[0], basis[1], basis[2], basis[3])) +
                                     dot(high, vec4(basis[4], basis[5], basis[6], basis[7])));
        float open = 1.0 - stopped_share(beam_bits(TRANSPORT.masks.at[beam / GROUP_BEAMS * patch_count() + p.number], beam));
        sums += (dot(way, args.up) > LOWEST_CAMERA ? abs(cosine) * open : 0.0) * vec3(1.0, value, value * value);
    }
    sums /= sums.x;
    return sqrt(max(sums.z - sums.y * sums.y, 0.0));
}

void main()
{
    if (!has_item())
        return;
    Patch p = load_patch(item());
    Outlook outlook = outlook_of(p);
    float gloss = smoothstep(VARIATIONS.x, VARIATIONS.y, variation_with_view(p));
    vec4 shares = vec4(outlook.sky_share, mix(MATTE_ROUGHNESS, GLOSSY_ROUGHNESS, gloss), sun_visibility(p), 0.0);
    args.unsmoothed.at[item()] = uvec2(rgbe_encode(outlook.bounce), packUnorm4x8(shares));
}
