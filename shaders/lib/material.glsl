// What a splat is made of.
#ifndef LIB_MATERIAL
#define LIB_MATERIAL

#include "shaders/lib/display.glsl"
#include "shaders/lib/harmonics.glsl"

// The roughness and metallic that a capture is taken to have.
const vec2 ESTIMATED_MATERIAL = vec2(0.4, 0.0);

struct Material {
    vec3 base_color;
    float roughness, metallic;
};

// `plane` is the first of the stored material's, or 0 for a capture.
Material splat_material(Words planes, uint splat, uint plane, bool has_linear_color)
{
    if (plane == 0) {
        vec3 color = min(splat_color(planes, splat, 0, vec3(0.0)), 1.0);
        return Material(has_linear_color ? color : srgb_decode(color), ESTIMATED_MATERIAL.x, ESTIMATED_MATERIAL.y);
    }
    vec2 finish = unpackUnorm2x16(plane_word(planes, plane + 2, splat));
    return Material(vec3(unpackHalf2x16(plane_word(planes, plane, splat)),
                         unpackHalf2x16(plane_word(planes, plane + 1, splat)).x),
                    finish.x, finish.y);
}

#endif
