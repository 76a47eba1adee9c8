// A point that is to be shaded.
#ifndef LIB_SURFACE
#define LIB_SURFACE

#include "shaders/layout/lighting.h"
#include "shaders/lib/brdf.glsl"

struct Surface {
    vec3 position;
    vec3 normal; // unit
    vec3 base_color;
    float roughness;
    float metallic;
    float specular; // the strength of a non-metal's highlight
    float of_objects; // their share of it, against the main scene's
};

Surface with_overrides(Surface s, overrides given)
{
    s.base_color = given.base_color.r < 0.0 ? s.base_color : given.base_color;
    s.base_color = min(s.base_color * given.albedo_scale, max(s.base_color, 1.0));
    s.specular = given.specular < 0.0 ? s.specular : given.specular;
    s.roughness = given.roughness < 0.0 ? max(s.roughness, LEAST_ROUGHNESS) : given.roughness;
    s.metallic = given.metallic < 0.0 ? s.metallic : given.metallic;
    return s;
}

// The main scene's material, and as much of the objects' as they have a share.
Surface with_objects(Surface s, Surface objects)
{
    s.base_color = mix(s.base_color, objects.base_color, s.of_objects);
    s.roughness = mix(s.roughness, objects.roughness, s.of_objects);
    s.metallic = mix(s.metallic, objects.metallic, s.of_objects);
    s.specular = mix(s.specular, objects.specular, s.of_objects);
    return s;
}

vec3 fresnel_f0(Surface s)
{
    return mix(vec3(DIELECTRIC_F0 * s.specular), s.base_color, s.metallic);
}

vec3 diffuse_radiance(Reflected sum, Surface s)
{
    return sum.diffuse * (1.0 - fresnel_f0(s)) * (1.0 - s.metallic) * s.base_color;
}

vec3 specular_radiance(Reflected sum, Surface s)
{
    return sum.specular * fresnel_f0(s) + sum.grazing * mix(s.specular, 1.0, s.metallic);
}

#endif
