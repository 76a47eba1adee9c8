// What the passes of shaders/layout/light.h share. Each invocation takes one item.

#include "shaders/layout/light.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(light_args);

#define LIGHTING_FEATURES VARIANT
#include "shaders/lib/beams.glsl"
#include "shaders/lib/item.glsl"
#include "shaders/lib/lighting.glsl"

#include "shaders/lib/ground.glsl"

// The map's light along a beam's open rays, and along the rest.
void sky_along(uint beam, float cosine, uint bits, out vec3 open, out vec3 stopped)
{
    uvec2 words = load2(args.sky_table, (2 * beam + uint(cosine < 0.0)) * 16 + bits);
    open = rgbe_decode(words.x);
    stopped = rgbe_decode(words.y);
}

// A share of each channel. One with no light of its own takes the others'.
vec3 share_of(vec3 part, vec3 whole)
{
    return (part + 1e-3 * luminance(part)) / (whole + 1e-3 * luminance(whole) + 1e-30);
}

Surface surface_of(Patch p)
{
    uint cell = cell_of(p.number);
    uint word = load2(TRANSPORT.materials, cell).y, owner = TRANSPORT.has_owners != 0 ? word >> 24 : 0;
    vec3 finish = TRANSPORT.has_owners != 0 ? unpackUnorm4x8(word).xyz : vec3(unpackUnorm2x16(word), 1.0);
    Surface s = Surface(p.centre, p.normal, cell_color(cell), finish.x, finish.y, finish.z, 0.0);
    for (bool is_due = (args.lighting.features & FEATURE_CAPTURED) != 0 && owner == 0; is_due; is_due = false) {
        uvec4 words = load4(CAPTURED.patches, p.number);
        s.base_color = rgbe_decode(words.y) * pow(rgbe_decode(words.w), vec3(1.0 - CAPTURED.strength));
        s.roughness = unpackUnorm4x8(words.z).y;
        s.metallic = 0.0;
        s = with_estimated_coat(s, args.lighting.keeps_highlights != 0);
    }
    return with_overrides(s, args.overrides[owner]);
}

// All that a patch reflects, taken to leave evenly in all directions.
vec3 patch_albedo(Patch p)
{
    const float MEAN_COSINE = 2.0 / 3.0;
    Surface s = surface_of(p);
    vec3 albedos = lobe_albedos(TRANSPORT.albedos, MEAN_COSINE, s.roughness);
    Reflected even = Reflected(albedos.xxx, albedos.yyy, albedos.zzz);
    return min(diffuse_radiance(even, s) + specular_radiance(even, s), 1.0);
}
