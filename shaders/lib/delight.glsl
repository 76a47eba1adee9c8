// Takes a capture's own light out of one point. Pixels are better points than splats, since a
// shadow's edge is drawn by many splats that each lie across it.
#ifndef LIB_DELIGHT
#define LIB_DELIGHT

#include "shaders/lib/captured_light.glsl"
#include "shaders/lib/display.glsl"
#include "shaders/lib/surface.glsl"

// Splits what a surface reflects between its coat and its base. The coat has no colour, so it can
// take no more than the darkest channel: black soil gets no sheen that it did not have.
Surface with_estimated_coat(Surface s, bool keeps_highlights)
{
    const float MATTE_COAT_ALBEDO = 0.05, GLOSSY_COAT_ALBEDO = 0.09, LEAST_BASE = 0.1;
    float gloss = clamp((MATTE_ROUGHNESS - s.roughness) / (MATTE_ROUGHNESS - GLOSSY_ROUGHNESS), 0.0, 1.0);
    float coat_albedo = mix(MATTE_COAT_ALBEDO, GLOSSY_COAT_ALBEDO, gloss);
    float darkest = min(min(s.base_color.r, s.base_color.g), s.base_color.b);
    float room = mix(0.3, 1.0 - LEAST_BASE, gloss) * darkest / coat_albedo, usual = mix(0.5, 1.0, gloss);
    s.specular = room * usual * inversesqrt(room * room + usual * usual);
    float coat = keeps_highlights ? 0.0 : coat_albedo * s.specular * CAPTURED.strength;
    s.base_color = min((s.base_color - coat) / (1.0 - DIELECTRIC_F0 * s.specular * CAPTURED.strength), GREATEST_ALBEDO);
    return s;
}

// Traced shapes place a shadow's edge only to a few voxels. There, the colour itself says which side
// a point is on, against the base colour round it.
float sun_as_photographed(vec3 color, vec3 shade, vec3 sun, Captured here)
{
    float contrast = luminance(sun / shade) + 1e-3;
    float told = log(luminance(color) / (luminance(here.base_color * shade) + 1e-6) + 1e-6) / log(1.0 + contrast);
    // Stretched, so that a faint pattern on either side stays a pattern.
    float seen = (pow(1.0 + contrast, clamp(1.25 * told - 0.125, 0.0, 1.0)) - 1.0) / contrast;
    return mix(here.shares.z, seen, smoothstep(0.0, 0.6, here.shares.w));
}

// Where a surface bends within a few cells, its light is in doubt. There, a change of brightness
// that keeps the hue is likelier to be shading than paint, unless it is large. Gives that part of
// its log. `bend` is in radians.
float unexplained_shading(vec3 base_color, vec3 around, float bend)
{
    const float DOUBT_PER_RADIAN = 3.0, LEAST_STEP = 0.15, HUE_SCALE = 0.2;
    vec3 steps = log((base_color + 0.005) / (around + 0.005));
    float change = (steps.r + steps.g + steps.b) / 3.0;
    vec3 hue = (steps - change) / HUE_SCALE;
    float doubt = DOUBT_PER_RADIAN * bend / (1.0 + dot(hue, hue));
    return change * doubt * doubt / (doubt * doubt + change * change + LEAST_STEP * LEAST_STEP);
}

// The colour of `s` is as it was captured, in sRGB. `evening` is how much of the unexplained shading goes.
Surface without_captured_light(Surface s, inout Captured here, bool keeps_highlights, float bend, float evening)
{
    vec3 color = srgb_decode(s.base_color), sun = captured_sun(s.normal);
    vec3 shade = captured_ambient(s.normal, here.shares.x, here.bounce);
    here.shares.z = sun_as_photographed(color, shade, sun, here);
    vec3 light = pow(shade + here.shares.z * sun, vec3(CAPTURED.strength));
    s.base_color = color / max(light, max(max(color.r, color.g), color.b) / GREATEST_ALBEDO);
    s.base_color *= exp(-evening * CAPTURED.strength * unexplained_shading(s.base_color, here.base_color, bend));
    s.roughness = here.shares.y;
    return with_estimated_coat(s, keeps_highlights);
}

#endif
