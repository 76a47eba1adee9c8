// Takes a capture's own light out of one point. It is done here and not for each splat, since a
// shadow's edge is drawn by many splats that each lie across it.
#ifndef LIB_DELIGHT
#define LIB_DELIGHT

#include "shaders/lib/captured_light.glsl"
#include "shaders/lib/display.glsl"

// The colour of `s` is as it was captured, in sRGB.
Surface without_captured_light(Surface s, Ambient ambient)
{
    vec3 color = srgb_decode(s.base_color);
    s.roughness = ambient.roughness;
    s.specular = estimated_specular(s.roughness);
    vec3 light = captured_ambient(s.normal, ambient.captured_sky, ambient.captured_bounce) +
                 captured_sun(s.normal) * captured_sun_visibility(s.position, ambient.normal, ambient.lift);
    light = pow(light, vec3(CAPTURED.strength));
    s.base_color = color / max(light, max(max(color.r, color.g), color.b) / GREATEST_ALBEDO);
    return s;
}

#endif
