// Shades one point. Include it after PASS_ARGS: it reads `args.lighting`. First define
// LIGHTING_FEATURES as a constant that holds at least `lighting.features`.
#ifndef LIB_LIGHTING
#define LIB_LIGHTING

#define TRANSPORT args.lighting.transport
#define CAPTURED args.lighting.captured

#include "shaders/lib/albedo.glsl"
#include "shaders/lib/environment.glsl"
#include "shaders/lib/lights.glsl"
#include "shaders/lib/surface.glsl"

#include "shaders/lib/ambient.glsl"
#include "shaders/lib/delight.glsl"

#ifndef LIGHTING_MODE
#define LIGHTING_MODE args.lighting.mode
#endif

// The way that the camera looks at a position, of any length. Orthographic lenses define their own.
#ifndef LINE_OF_SIGHT
#define LINE_OF_SIGHT(position) (position)
#endif

bool scene_receives_shadows()
{
    return has_feature(FEATURE_SHADOWS) && args.lighting.scene_receives != 0;
}

// Both take something in the world; a position there is measured from the eye.
vec3 lighting_direction(vec3 direction)
{
    return has_feature(FEATURE_SHADOWS) ? args.lighting.from_world * direction : direction;
}

vec3 lighting_position(vec3 position)
{
    return has_feature(FEATURE_SHADOWS) ? lighting_direction(position) * args.lighting.scale + args.lighting.eye : position;
}

// At an outline a blend of normals may face away from the eye, though a surface is seen there.
vec3 facing_eye(vec3 normal, vec3 v)
{
    const float LEAST_COSINE = 0.01;
    float cosine = dot(normal, v);
    return cosine >= LEAST_COSINE ? normal : normalize(normal + (max(-cosine, LEAST_COSINE) - cosine) * v);
}

bool keeps_highlights()
{
    return has_feature(FEATURE_CAPTURED) && args.lighting.keeps_highlights != 0;
}

// 0 where a capture's colours already hold the highlights of the map and of its sun.
float map_gloss(Surface s)
{
    return keeps_highlights() ? s.of_objects : 1.0;
}

// Where the sun still stands as it stood, the shadow that was photographed is truer than `seen`.
// It lacks only that of the objects.
float seen_as_photographed(float seen, Surface s, Ambient ambient, vec3 above, vec3 to_sun)
{
    float photographed = ambient.captured.shares.z;
    if (has_feature(FEATURE_OBJECTS) && args.lighting.objects_shadow.size != 0)
        photographed *= shadow_visibility(args.lighting.objects_shadow, false, above, ambient.normal);
    return mix(photographed, seen, max(smoothstep(0.0, 0.05, distance(to_sun, CAPTURED.sun_direction)), s.of_objects));
}

// An estimated normal is known only within this angle, and the cosine is its mean over that. A sharp
// terminator would follow every error.
vec3 round_the_terminator(vec3 to_light, vec3 normal)
{
    const float NORMAL_DOUBT = 0.2;
    float cosine = dot(normal, to_light), lit = max(NORMAL_DOUBT + cosine, 0.0);
    bool is_near = abs(cosine) < NORMAL_DOUBT;
    return is_near ? normalize(to_light + (lit * lit / (4.0 * NORMAL_DOUBT) - cosine) * normal) : to_light;
}

// In MODE_SHADOW, `diffuse` is the share of the first light that arrives.
Reflected reflect_lights(Surface s, vec3 v, Ambient ambient)
{
    Reflected sum = NO_LIGHT;
    for (uint i = 0; i < args.lighting.light_count; i++) {
        Incident light = incident_light(i, s.position);
        vec3 to_light = light.direction, above = raised_towards(s.position, ambient.normal, ambient.lift, to_light);
        bool is_own_sun = keeps_highlights() && i == args.lighting.map_sun;
        if (is_capture() && !is_own_sun)
            light.direction = round_the_terminator(to_light, s.normal);
        float seen = dot(s.normal, light.direction) > 0.0 && light.irradiance != vec3(0.0) ? 1.0 : 0.0;
        if (scene_receives_shadows() && seen > 0.0)
            seen = light_visibility(i, above, ambient.normal);
        if (is_own_sun)
            seen = seen_as_photographed(seen, s, ambient, above, to_light);
        Reflected own = reflect_incident(i, light, seen, s.position, s.normal, v, s.roughness);
        float gloss = i == args.lighting.map_sun ? map_gloss(s) : 1.0;
        sum = Reflected(sum.diffuse + own.diffuse, sum.specular + gloss * own.specular, sum.grazing + gloss * own.grazing);
        if (has_feature(FEATURE_SHADOWS) && LIGHTING_MODE == MODE_SHADOW)
            sum.diffuse = vec3(seen);
    }
    return sum;
}

vec3 radiance_in_mode(Reflected sum, Surface s)
{
    uint mode = LIGHTING_MODE;
    return (mode == MODE_SPECULAR ? vec3(0.0) : diffuse_radiance(sum, s)) +
           (mode == MODE_DIFFUSE ? vec3(0.0) : specular_radiance(sum, s));
}

void add_ambient(inout Reflected sum, Surface s, vec3 v, Ambient ambient)
{
    vec3 albedos = scene_receives_shadows() ? lobe_albedos(TRANSPORT.albedos, dot(s.normal, v), s.roughness) : vec3(0.0);
    if (has_feature(FEATURE_MATTE)) {
        ambient.specular_sky = ambient.diffuse_sky;
        ambient.specular_bounce = ambient.diffuse_bounce;
    }
    if (has_feature(FEATURE_MAP)) {
        Reflected map = NO_LIGHT;
        if (has_feature(FEATURE_MATTE))
            map = reflect_map_roughly(s.normal, v, s.roughness, albedos);
        else
            reflect_map(map, s.normal, v, s.roughness);
        sum.diffuse += map.diffuse * ambient.diffuse_sky + (has_feature(FEATURE_CAPTURED) ? args.lighting.fill : vec3(0.0));
        sum.specular += map.specular * ambient.specular_sky * map_gloss(s);
        sum.grazing += map.grazing * ambient.specular_sky * map_gloss(s);
    }
    if (LIGHTING_MODE == MODE_INDIRECT)
        sum = NO_LIGHT;
    if (scene_receives_shadows()) {
        sum.diffuse += albedos.x * ambient.diffuse_bounce;
        sum.specular += albedos.y * ambient.specular_bounce * map_gloss(s);
        sum.grazing += albedos.z * ambient.specular_bounce * map_gloss(s);
    }
}

// From the material that splatting gave to the one that is lit.
Surface with_final_material(Surface s, inout Ambient ambient)
{
    Surface objects = s;
    if (has_feature(FEATURE_CAPTURED)) {
        objects.base_color = srgb_decode(s.base_color);
        float bend = ambient.bend + distance(s.normal, ambient.normal);
        // A lit surface keeps half, for the crevices that are too fine to trace: they are dark under any light.
        float evening = keeps_highlights() ? 0.0 : LIGHTING_MODE == MODE_BASE_COLOR ? 1.0 : 0.5;
        s = without_captured_light(s, ambient.captured, keeps_highlights(), bend, evening);
    }
    s = with_overrides(s, args.lighting.overrides);
    return has_feature(FEATURE_OBJECTS) ? with_objects(s, objects) : s;
}

// The linear value of any mode that needs a normal or a material, for a surface in the world.
// `foreign` is how far its normal is blended with another surface's; `support` is the Ambient's.
vec3 shade_surface(Surface s, float foreign, out float support)
{
    support = 1.0;
    uint mode = LIGHTING_MODE;
    if (mode == MODE_NORMALS)
        return 0.5 * s.normal + 0.5;
    vec3 v = lighting_direction(-normalize(LINE_OF_SIGHT(s.position)));
    s.position = lighting_position(s.position);
    s.normal = facing_eye(lighting_direction(s.normal), v);
    Ambient ambient = in_the_open(s.normal, 1.0);
    if (scene_receives_shadows())
        ambient = ambient_at(s.position, s.normal, v, s.of_objects);
    support = ambient.support;
    if (has_feature(FEATURE_SHADOWS))
        s.normal = facing_eye(normalize(mix(s.normal, ambient.normal, foreign) + 1e-6 * v), v);
    s = with_final_material(s, ambient);
    if (mode == MODE_BASE_COLOR)
        return s.base_color;
    if (mode == MODE_ROUGHNESS)
        return vec3(s.roughness);
    if (mode == MODE_METALLIC)
        return vec3(s.metallic);
    if (has_feature(FEATURE_SHADOWS) && mode == MODE_OCCLUSION)
        return ambient.diffuse_sky;

    if (has_feature(FEATURE_MIRRORS) && scene_receives_shadows())
        sharpen_reflection(ambient, s.position, reflect(-v, s.normal), s.roughness);
    Reflected sum = reflect_lights(s, v, ambient);
    if (has_feature(FEATURE_SHADOWS) && mode == MODE_SHADOW)
        return sum.diffuse;
    add_ambient(sum, s, v, ambient);
    return radiance_in_mode(sum, s);
}

vec3 shade_surface(Surface s)
{
    float support;
    return shade_surface(s, 0.0, support);
}

#endif
