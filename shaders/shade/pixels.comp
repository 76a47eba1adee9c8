#version 460
#extension GL_GOOGLE_include_directive : require
// From a layer to output pixels: shading, supersampling, backdrop and display.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/shade.h"

layout(local_size_x_id = 3) in;
PASS_ARGS(shade_args);

const bool SURFACE = (VARIANT & SHADE_SURFACE) != 0;
const bool BACKDROP = (VARIANT & SHADE_BACKDROP) != 0;
const bool GENERAL = (VARIANT & SHADE_GENERAL) != 0;

#define LIGHTING_FEATURES VARIANT
#define LIGHTING_MODE (GENERAL ? args.lighting.mode : MODE_COMBINED)
#include "shaders/shade/rays.glsl"

#include "shaders/lib/display.glsl"
#include "shaders/lib/lighting.glsl"
#include "shaders/lib/octahedral.glsl"

#include "shaders/lib/ground.glsl"

uint samples_per_side()
{
    return GENERAL ? args.samples : 1;
}

display display_settings()
{
    display d = args.display;
    d.tonemap = GENERAL ? d.tonemap : TONEMAP_REINHARD;
    d.values = GENERAL || !SURFACE ? d.values : VALUES_RADIANCE;
    return d;
}

#include "shaders/shade/gbuffer.glsl"

#include "shaders/shade/geometry_modes.glsl"

bool sample_is_drawn(uvec2 place)
{
    uint index = sample_index(place);
    return SURFACE ? args.depths.at[index] != 0.0 : args.layer.at[index].w != 0;
}

// A sample's value in the frame's mode times its coverage, then its coverage.
vec4 sample_value(uvec2 place)
{
    uvec4 words = args.layer.at[sample_index(place)];
    if (!SURFACE)
        return uintBitsToFloat(words);
    float coverage = unpackUnorm2x16(words.y).y;
    if (coverage == 0.0)
        return vec4(0.0);
    float depth = args.depths.at[sample_index(place)];
    Surface s = surface_from(words, position_at(place, depth));
    uint mode = args.lighting.mode;
    vec3 value = vec3(1.0);
    if (GENERAL && mode == MODE_DEPTH)
        value = vec3(depth);
    else if (GENERAL && mode == MODE_NORMAL_MAP)
        value = s.normal;
    else if (!GENERAL || mode != MODE_ALPHA)
        value = lit_value(place, depth, s);
    return vec4(value, 1.0) * coverage;
}

vec4 pixel_value(uvec2 pixel)
{
    if (GENERAL && SURFACE && args.lighting.mode == MODE_MEDIAN_DEPTH)
        return median_depth(pixel);
    if (GENERAL && !SURFACE && args.lighting.mode == MODE_OBJECT)
        return uintBitsToFloat(args.layer.at[sample_index(middle_sample(pixel))]);
    uint side = samples_per_side();
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < side * side; i++)
        sum += sample_value(pixel * side + uvec2(i % side, i / side));
    return sum / float(side * side);
}

// The share of the light that the scene keeps from a point of the ground, in the grid.
float ground_shadow(vec3 position)
{
    vec3 up = args.ground.up;
    vec2 light = vec2(0.0); // what is kept from it, and what there would be
    for (uint i = 0; i < args.lighting.light_count; i++) {
        Incident incident = incident_light(i, position);
        float irradiance = luminance(incident.irradiance) * max(dot(up, incident.direction), 0.0);
        if (irradiance > 0.0)
            light += irradiance * vec2(1.0 - light_visibility(i, position + GROUND_LIFT * up, up), 1.0);
    }
    if (has_feature(FEATURE_MAP))
        light += PI * luminance(map_diffuse(up)) * vec2(ground_map_shadow(args.ground, position), 1.0);
    return light.x / max(light.y, 1e-30);
}

float one_number(vec4 value)
{
    return args.lighting.mode == MODE_ALPHA ? value.a : value.r / max(value.a, 1e-10);
}

vec4 linear_color(display d, vec4 value, float shadow)
{
    if (args.lighting.mode == MODE_NORMAL_MAP)
        return normal_map(value);
    if (d.values == VALUES_ENCODED)
        value.rgb = srgb_decode(value.rgb / max(value.a, 1e-10)) * value.a;
    if (args.lighting.mode == MODE_NORMALS)
        return vec4(2.0 * value.rgb - value.a, value.a);
    float shaded = (1.0 - value.a) * shadow;
    return vec4(value.rgb + (1.0 - value.a - shaded) * d.linear_backdrop, value.a + shaded);
}

// The words of an output pixel, as many as its kind has.
uvec4 encode(display d, vec4 value, float shadow)
{
    if (!GENERAL)
        return uvec4(pack_rgba8(display_color(d, value, shadow)));
    if (args.output_kind == OUTPUT_FLOAT1)
        return uvec4(floatBitsToUint(one_number(value)));
    if (args.output_kind == OUTPUT_FLOAT4)
        return floatBitsToUint(linear_color(d, value, shadow));
    if (args.lighting.mode == MODE_NORMAL_MAP)
        value = normal_map_to_display(d, value);
    if (args.lighting.mode == MODE_DEPTH || args.lighting.mode == MODE_MEDIAN_DEPTH) {
        float beyond = max(one_number(value) - args.nearest_depth, 0.0);
        value.rgb = vec3(value.a / (1.0 + beyond / args.depth_range));
    }
    if (args.lighting.mode == MODE_OBJECT) // so that the file holds the number itself
        value.rgb /= args.output_kind == OUTPUT_RGBA8 ? 255.0 : 65535.0;
    vec4 color = display_color(d, value, shadow);
    return args.output_kind == OUTPUT_RGBA8 ? uvec4(pack_rgba8(color)) : pack_rgba16(color).xyxy;
}

void store(uvec2 pixel, uvec4 words)
{
    uint index = pixel.y * args.width + pixel.x;
    if (GENERAL && args.output_kind == OUTPUT_FLOAT4)
        Words4(args.pixels).at[index] = words;
    else if (GENERAL && args.output_kind == OUTPUT_RGBA16)
        Words2(args.pixels).at[index] = words.xy;
    else
        args.pixels.at[index] = words.x;
}

// A focal length near zero puts points beyond the floats. Drivers may drop isnan(), so bits are tested.
vec4 finite_or_zero(vec4 value)
{
    return mix(value, vec4(0.0), equal(floatBitsToUint(value) & 0x7f800000, uvec4(0x7f800000)));
}

void draw(uvec2 pixel)
{
    vec4 value = pixel_value(pixel);
    if (has_feature(FEATURE_SHADOWS))
        value = finite_or_zero(value);
    display d = display_settings();
    float shadow = 0.0;
    if (BACKDROP) {
        vec3 origin, ray = lighting_direction(ray_through(vec2(pixel) + 0.5, origin));
        if (d.background == BACKGROUND_ENV) {
            d.linear_backdrop = map_radiance(ray);
            d.backdrop = srgb_encode(tonemap(d.tonemap, d.gain * d.linear_backdrop));
        }
        origin = lighting_position(origin);
        float drop = dot(origin - args.ground.centre, args.ground.up), descent = -dot(ray, args.ground.up);
        if (has_feature(FEATURE_SHADOWS) && args.ground.opacity >= 0.0 && drop > 0.0 && descent > 1e-6 && value.a < 1.0) {
            shadow = finite_or_zero(vec4(ground_shadow(origin + ray * (drop / descent)))).x;
            if (args.lighting.mode == MODE_SHADOW)
                value += (1.0 - value.a) * vec4(vec3(1.0 - shadow), 1.0);
        }
    }
    store(pixel, encode(d, value, args.ground.opacity * shadow));
}

uvec2 own_tile()
{
    return gl_WorkGroupID.xy + uvec2(0, args.first_tile_row);
}

// Neighbouring lanes take patches of 8x4 pixels, which tend to branch alike.
uvec2 pixel_of(uint share)
{
    uint place = share * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    return own_tile() * uvec2(SHADE_TILE_WIDTH, args.tile_height) +
           uvec2(place & 7 | place >> 2 & 24, place >> 3 & 3 | place >> 7 << 2);
}

// A CPU device runs both sides of every branch, so testing for an empty pixel would save nothing
// there. Loops do end early: the first fills the empty pixels, and the second visits the others.
void main()
{
    const uint SHARES = SHADE_TILE_WIDTH * SHADE_TILE_HEIGHT / (SHADE_SUBGROUPS * LANES);
    bool fills_empty = !BACKDROP && samples_per_side() == 1;
    uvec4 empty = encode(display_settings(), vec4(0.0), 0.0);
    uint bottom = min((own_tile().y + 1) * args.tile_height, args.height);
    uint pending = 0;
    [[unroll]] for (uint share = 0; share < SHARES; share++) {
        uvec2 pixel = pixel_of(share);
        bool is_inside = pixel.x < args.width && pixel.y < bottom;
        if (is_inside && fills_empty && !sample_is_drawn(pixel))
            store(pixel, empty);
        else if (is_inside)
            pending |= 1u << share;
    }
    for (; pending != 0; pending &= pending - 1)
        draw(pixel_of(findLSB(pending)));
}
