// From a blended value to an output pixel.
#ifndef LIB_DISPLAY
#define LIB_DISPLAY

#include "shaders/layout/display.h"
#include "shaders/lib/tonemap.glsl"

vec3 srgb_decode(vec3 c)
{
    return mix(pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThan(c, vec3(0.04045)));
}

vec3 srgb_encode(vec3 c)
{
    return mix(1.055 * pow(max(c, 1e-10), vec3(1.0 / 2.4)) - 0.055, c * 12.92,
               lessThan(c, vec3(0.0031308)));
}

// Takes colour times coverage, then coverage, and gives display values with straight alpha.
// `shadow` is the opacity of a black layer between the scene and its backdrop.
vec4 display_color(display d, vec4 blended, float shadow)
{
    float coverage = min(blended.a, 1.0);
    float clear = (1.0 - coverage) * (1.0 - shadow);
    vec3 color = blended.rgb;
    if (d.values != VALUES_ENCODED) {
        color *= d.values == VALUES_RADIANCE ? d.gain : 1.0;
        // Slate joins the scene in linear light. Other backdrops lie under the finished picture.
        if (d.background == BACKGROUND_SLATE) {
            color += clear * d.linear_backdrop;
            coverage = 1.0;
            clear = 0.0;
        }
        color /= max(coverage, 1e-10);
        color = d.values == VALUES_RADIANCE ? tonemap(d.tonemap, color) : min(color, 1.0);
        color = srgb_encode(color) * coverage;
    }
    if (d.background == BACKGROUND_TRANSPARENT)
        return vec4(color / max(1.0 - clear, 1e-10), 1.0 - clear);
    return vec4(color + clear * d.backdrop, 1.0);
}

// Halves round up on every device; packUnorm leaves that open.
uvec4 quantise(vec4 color, float levels)
{
    return uvec4(clamp(color, 0.0, 1.0) * levels + 0.5);
}

uint pack_rgba8(vec4 color)
{
    uvec4 c = quantise(color, 255.0);
    return c.r | c.g << 8 | c.b << 16 | c.a << 24;
}

uvec2 pack_rgba16(vec4 color)
{
    uvec4 c = quantise(color, 65535.0);
    return c.rb | c.ga << 16;
}

#endif
