// What a splat is made of.
#ifndef LIB_MATERIAL
#define LIB_MATERIAL

#include "shaders/lib/display.glsl"
#include "shaders/lib/harmonics.glsl"

// The roughness and metallic that a capture is taken to have.
const vec2 ESTIMATED_MATERIAL = vec2(0.4, 0.0);

struct Material {
    vec3 base_color;
    float roughness, metallic, specular;
};

// `plane` is the first of the stored material's, or 0 for a capture.
Material splat_material(Words planes, uint splat, uint plane, bool has_linear_color)
{
    if (plane == 0) {
        vec3 color = min(splat_color(planes, splat, 0, vec3(0.0)), 1.0);
        return Material(has_linear_color ? color : srgb_decode(color), ESTIMATED_MATERIAL.x, ESTIMATED_MATERIAL.y, 1.0);
    }
    vec2 finish = unpackUnorm2x16(plane_word(planes, plane + 2, splat));
    return Material(vec3(unpackHalf2x16(plane_word(planes, plane, splat)),
                         unpackHalf2x16(plane_word(planes, plane + 1, splat)).x),
                    finish.x, finish.y, 1.0);
}

// A capture's, once its light is known: half r, g | half b, then roughness and specular as bytes.
uvec2 pack_estimated_material(Material m)
{
    return uvec2(packHalf2x16(m.base_color.rg),
                 packHalf2x16(vec2(m.base_color.b, 0.0)) | packUnorm4x8(vec4(0.0, 0.0, m.roughness, m.specular)));
}

// `captured` is what splat_material() gave.
Material with_estimate(Material captured, uvec2 words, float delight)
{
    vec3 base_color = vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x);
    vec2 finish = unpackUnorm4x8(words.y).zw;
    return Material(exp2(mix(log2(captured.base_color + 1e-6), log2(base_color + 1e-6), delight)), finish.x, 0.0, finish.y);
}

#endif
