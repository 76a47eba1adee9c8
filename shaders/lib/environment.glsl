// Light from an environment map.
#ifndef LIB_ENVIRONMENT
#define LIB_ENVIRONMENT

#include "shaders/lib/brdf.glsl"
#include "shaders/lib/env_images.glsl"
#include "shaders/lib/rgbe.glsl"

// A macro, since a copy of the struct would put `levels` in slow, indexed memory.
#define MAP args.lighting.map

// What the eye sees along a ray, sun and all.
vec3 map_radiance(vec3 ray)
{
    vec2 blend;
    uvec4 at = equirectangular_texels(MAP.from_world * ray,
                                      uvec2(MAP.picture_width, MAP.picture_height), blend);
    return MAP.intensity *
           mix(mix(rgbe_decode(MAP.picture.at[at.x]), rgbe_decode(MAP.picture.at[at.y]), blend.x),
               mix(rgbe_decode(MAP.picture.at[at.z]), rgbe_decode(MAP.picture.at[at.w]), blend.x),
               blend.y);
}

// The irradiance over pi, without the sun.
vec3 map_diffuse(vec3 normal)
{
    return MAP.intensity * MAP.texel_unit *
           env_interpolate(MAP.texels, MAP.levels[ENV_DIFFUSE_LEVEL],
                           env_square(MAP.from_world * normal));
}

// Below blur 0 only the tail goes on shrinking, as the square of the lobe's width.
vec3 map_blurred(vec3 direction, float blur)
{
    vec2 square = env_square(direction);
    float level = blur < 0.0 ? exp2(blur) : min(blur + 1.0, float(ENV_BLURS));
    uint sharper = min(uint(level), ENV_BLURS - 1);
    return mix(env_interpolate(MAP.texels, MAP.levels[sharper], square),
               env_interpolate(MAP.texels, MAP.levels[sharper + 1], square),
               level - float(sharper));
}

vec4 lobe_entry(vec2 place, uint entry)
{
    const uint cell = ENV_LOBE_PARTS + 1, row = ENV_LOBE_SIDE * cell;
    uvec2 corner = min(uvec2(place), ENV_LOBE_SIDE - 2);
    vec2 blend = place - vec2(corner);
    uint at = corner.y * row + corner.x * cell + entry;
    return mix(mix(MAP.lobes.at[at], MAP.lobes.at[at + cell], blend.x),
               mix(MAP.lobes.at[at + row], MAP.lobes.at[at + row + cell], blend.x), blend.y);
}

void reflect_map(inout Reflected sum, vec3 normal, vec3 view, float roughness)
{
    vec3 n = MAP.from_world * normal, v = MAP.from_world * view;
    float n_dot_v = clamp(dot(n, v), 0.0, 1.0);
    float row = (roughness - ENV_LEAST_ROUGHNESS) / (1.0 - ENV_LEAST_ROUGHNESS);
    vec2 place = vec2(sqrt(1.0 - n_dot_v), clamp(row, 0.0, 1.0)) * (ENV_LOBE_SIDE - 1);
    // Head on there is no plane of incidence, and the table's parts all lie on the mirror direction.
    vec3 sideways = cross(n, v);
    sideways *= inversesqrt(max(dot(sideways, sideways), 1e-12));
    vec3 mirror = 2.0 * n_dot_v * n - v;
    vec3 inwards = cross(sideways, mirror);

    float alpha = roughness * roughness;
    vec4 rest = lobe_entry(place, ENV_LOBE_PARTS);
    vec3 cosine_mean = map_diffuse(normal);
    sum.diffuse += rest.x * cosine_mean;
    // The widest lobes are near a cosine, whose level alone knows the horizon.
    float matte = 0.2 * smoothstep(0.6, 1.0, roughness);
    for (uint i = 0; i < (abs(roughness - ENV_PAIR_ROUGHNESS) > 1e-3 ? ENV_LOBE_PARTS + 1 : ENV_LOBE_PARTS - 1); i++) {
        vec4 part = lobe_entry(place, min(i, ENV_LOBE_PARTS - 1));
        float side = i == ENV_LOBE_PARTS ? -rest.y : i == ENV_LOBE_PARTS - 1 ? rest.y : 0.0;
        vec3 direction = cos(alpha * part.x) * mirror + sin(alpha * part.x) * inwards + side * alpha * (roughness < ENV_PAIR_ROUGHNESS ? inwards : sideways);
        vec3 radiance = MAP.intensity * MAP.texel_unit * map_blurred(direction, part.y + 2.0 * log2(alpha));
        radiance = mix(radiance, cosine_mean, matte);
        sum.specular += part.z * radiance;
        sum.grazing += part.w * radiance;
    }
}

// With one look for the whole lobe, which leans from the mirror direction to the normal as it widens.
Reflected reflect_map_roughly(vec3 normal, vec3 view, float roughness, vec3 albedos)
{
    float alpha = roughness * roughness;
    vec3 direction = normalize(mix(reflect(-view, normal), normal, alpha));
    float blur = log2(2.0 * alpha * alpha / (ENV_TAIL_SCALE * ENV_LEAST_VARIANCE));
    vec3 radiance = MAP.intensity * MAP.texel_unit * map_blurred(MAP.from_world * direction, blur);
    return Reflected(albedos.x * map_diffuse(normal), albedos.y * radiance, albedos.z * radiance);
}

#undef MAP

#endif
