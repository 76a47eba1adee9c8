// A frame's lights at one point. Include it after PASS_ARGS: it reads `args.lighting`. First define
// LIGHTING_FEATURES as a constant that holds at least `lighting.features`.
#ifndef LIB_LIGHTS
#define LIB_LIGHTS

#include "shaders/lib/brdf.glsl"
#include "shaders/lib/shadow.glsl"

// A macro, since a copy of the struct would be held in slow, indexed memory.
#define LIGHT(index) args.lighting.lights[index]

bool has_feature(uint feature)
{
    return ((LIGHTING_FEATURES) & feature) != 0;
}

bool is_lamp(uint index)
{
    return has_feature(FEATURE_LAMPS) && LIGHT(index).type != LIGHT_DIRECTIONAL;
}

struct Incident {
    vec3 direction;
    vec3 irradiance; // on a surface that faces that way
    float radius;    // as an angle
};

// The sum of the directions to a parallelogram, each times its solid angle (Lambert's formula).
vec3 directions_to(vec3 centre, vec3 half_width, vec3 half_height)
{
    vec3 sum = vec3(0.0), from = centre - half_width - half_height;
    [[unroll]] for (uint side = 0; side < 4; side++) {
        vec3 edge = (side < 2 ? 2.0 : -2.0) * (side % 2 == 0 ? half_height : half_width);
        vec3 across = cross(from, edge);
        float sine = max(length(across), 1e-30);
        sum += across * (atan(sine, dot(from, from + edge)) / sine);
        from += edge;
    }
    return 0.5 * sum;
}

Incident incident_light(uint index, vec3 position)
{
    if (!is_lamp(index))
        return Incident(LIGHT(index).place, LIGHT(index).irradiance, LIGHT(index).radius);
    vec3 towards = LIGHT(index).place - position;
    float per_distance = inversesqrt(max(dot(towards, towards), 1e-20));
    vec3 direction = towards * per_distance;
    float radius = min(LIGHT(index).radius * per_distance, 1.0);
    float cone = LIGHT(index).cone_offset - dot(LIGHT(index).cone, direction);
    float falloff = per_distance * per_distance;
    if (LIGHT(index).type != LIGHT_AREA)
        return Incident(direction, LIGHT(index).irradiance * (smoothstep(0.0, 1.0, cone) * falloff), radius);

    // From afar the formula only loses digits, and the lamp is as good as a point.
    vec3 half_width = LIGHT(index).half_width * per_distance, half_height = LIGHT(index).half_height * per_distance;
    vec3 sum = radius < 0.02 ? direction * cone
                             : directions_to(direction, half_width, half_height) / (4.0 * length(half_width) * length(half_height));
    float strength = max(length(sum), 1e-30);
    return Incident(sum / strength, LIGHT(index).irradiance * (cone > 0.0 ? strength * falloff : 0.0), radius);
}

// The share of a light that reaches a point just above a surface.
float light_visibility(uint index, vec3 position, vec3 normal)
{
    return LIGHT(index).shadow.size == 0 ? 1.0 : shadow_visibility(LIGHT(index).shadow, is_lamp(index), position, normal);
}

// A polished surface shows an area lamp's shape. Squeezed about the mirror direction, the lobe is a
// cosine, so the lamp's share of it is a form factor (Heitz et al. 2016).
void mirror_area_lamp(inout Reflected sum, uint index, vec3 position, vec3 n, vec3 v, float alpha, float share)
{
    vec3 mirror = reflect(-v, n);
    mat3 squeeze = (mat3(1.0) - outerProduct(mirror, mirror)) / (2.0 * alpha) + outerProduct(mirror, mirror);
    vec3 half_width = LIGHT(index).half_width, half_height = LIGHT(index).half_height;
    vec3 sum_of_directions =
        directions_to(squeeze * (LIGHT(index).place - position), squeeze * half_width, squeeze * half_height);
    float n_dot_v = dot(n, v), weight = schlick_weight(n_dot_v);
    vec3 radiance = LIGHT(index).irradiance / (4.0 * length(half_width) * length(half_height)) * share *
                    max(dot(sum_of_directions, mirror), 0.0) / PI * smith_masking(alpha * alpha, n_dot_v);
    sum.specular += radiance * (1.0 - weight);
    sum.grazing += radiance * weight;
}

Reflected reflect_incident(uint index, Incident light, float seen, vec3 position, vec3 n, vec3 v, float roughness)
{
    float alpha = roughness * roughness;
    Reflected own = NO_LIGHT;
    reflect_light(own, n, v, light.direction, light.radius, alpha * alpha, light.irradiance * seen);
    bool is_area = is_lamp(index) && LIGHT(index).type == LIGHT_AREA;
    float shaped = is_area ? smoothstep(0.25, 0.75, light.radius / alpha) * (1.0 - smoothstep(0.1, 0.3, alpha)) : 0.0;
    own.specular *= 1.0 - shaped;
    own.grazing *= 1.0 - shaped;
    if (shaped > 0.0)
        mirror_area_lamp(own, index, position, n, v, alpha, shaped * seen);
    return own;
}

#endif
