// Shades one point. Include it after PASS_ARGS: it reads `args.lighting`. To leave unused code out
// of a variant, first define LIGHTING_FEATURES as a constant that holds `lighting.features`.
#ifndef LIB_LIGHTING
#define LIB_LIGHTING

#include "shaders/lib/brdf.glsl"
#include "shaders/lib/environment.glsl"
#include "shaders/lib/shadow.glsl"

#ifndef LIGHTING_FEATURES
#define LIGHTING_FEATURES args.lighting.features
#endif

// The way that the camera looks at a position, of any length. Orthographic lenses define their own.
#ifndef LINE_OF_SIGHT
#define LINE_OF_SIGHT(position) (position)
#endif

// D has no value at roughness 0.
const float LEAST_ROUGHNESS = 0.04;

struct Surface {
    vec3 position; // from the eye
    vec3 normal;   // unit
    vec3 base_color;
    float roughness;
    float metallic;
};

bool has_feature(uint feature)
{
    return ((LIGHTING_FEATURES) & feature) != 0;
}

Surface with_overrides(Surface s)
{
    s.base_color = args.lighting.base_color.r < 0.0 ? s.base_color : args.lighting.base_color;
    s.roughness = args.lighting.roughness < 0.0 ? max(s.roughness, LEAST_ROUGHNESS)
                                                : args.lighting.roughness;
    s.metallic = args.lighting.metallic < 0.0 ? s.metallic : args.lighting.metallic;
    return s;
}

float sun_visibility(light source, vec3 position, vec3 normal)
{
    float visibility = dot(normal, source.place) > 0.0 ? 1.0 : 0.0;
    if (has_feature(FEATURE_SHADOWS) && visibility > 0.0 && args.lighting.scene_receives != 0)
        visibility = shadow_visibility(source.shadow, position, normal);
    return visibility;
}

// The shares of the main light and of the map's sun that arrive.
vec2 suns_seen_from(vec3 position, vec3 normal)
{
    return vec2(sun_visibility(args.lighting.lights[0], position, normal),
                has_feature(FEATURE_MAP) ? sun_visibility(args.lighting.lights[1], position, normal) : 0.0);
}

// Gives the irradiance on a surface that faces the lamp, and the direction towards it.
vec3 lamp_irradiance(light source, vec3 position, out vec3 direction)
{
    vec3 towards = source.place - source.is_near * position;
    float inverse_distance = inversesqrt(max(dot(towards, towards), 1e-20));
    direction = towards * inverse_distance;
    float cone = smoothstep(0.0, 1.0, source.cone_offset - dot(source.cone, direction));
    return source.irradiance * (cone * inverse_distance * inverse_distance);
}

float ggx_alpha2(Surface s)
{
    return s.roughness * s.roughness * s.roughness * s.roughness;
}

// A source of some size widens its highlight as that much more roughness would.
void reflect_sun(inout Reflected sum, Surface s, vec3 v, light source, float seen)
{
    if (source.irradiance != vec3(0.0))
        reflect_light(sum, s.normal, v, source.place,
                      min(ggx_alpha2(s) + 0.5 * source.variance, 1.0),
                      source.irradiance * seen);
}

Reflected reflect_all_lights(Surface s, vec3 v, vec2 suns_seen)
{
    Reflected sum = Reflected(vec3(0.0), vec3(0.0), vec3(0.0));
    reflect_sun(sum, s, v, args.lighting.lights[0], suns_seen.x);
    if (has_feature(FEATURE_MAP)) {
        reflect_sun(sum, s, v, args.lighting.lights[1], suns_seen.y);
        reflect_map(sum, s.normal, v, s.roughness);
    }
    if (has_feature(FEATURE_EXTRA_LIGHTS)) {
        for (uint i = has_feature(FEATURE_MAP) ? 2 : 1; i < args.lighting.light_count; i++) {
            vec3 direction;
            vec3 irradiance = lamp_irradiance(args.lighting.lights[i], s.position, direction);
            reflect_light(sum, s.normal, v, direction, ggx_alpha2(s), irradiance);
        }
    }
    return sum;
}

vec3 shade_surface_seeing(Surface stored, vec2 suns_seen)
{
    Surface s = with_overrides(stored);
    uint mode = args.lighting.mode;
    if (mode == MODE_NORMALS)
        return 0.5 * s.normal + 0.5;
    if (mode == MODE_BASE_COLOR)
        return s.base_color;
    vec3 v = -normalize(LINE_OF_SIGHT(s.position));
    if (!(dot(s.normal, v) > 0.0))
        return vec3(0.0);
    Reflected sum = reflect_all_lights(s, v, suns_seen);
    return (mode == MODE_SPECULAR ? vec3(0.0) : diffuse_radiance(sum, s.base_color, s.metallic)) +
           (mode == MODE_DIFFUSE ? vec3(0.0) : specular_radiance(sum, s.base_color, s.metallic));
}

// The linear value of a lit mode, MODE_NORMALS or MODE_BASE_COLOR.
vec3 shade_surface(Surface s)
{
    return shade_surface_seeing(s, suns_seen_from(s.position, s.normal));
}

#endif
