// A point that is to be shaded. Include it after PASS_ARGS: it reads `args.lighting`.
#ifndef LIB_SURFACE
#define LIB_SURFACE

#include "shaders/lib/brdf.glsl"

struct Surface {
    vec3 position;
    vec3 normal; // unit
    vec3 base_color;
    float roughness;
    float metallic;
};

Surface with_overrides(Surface s)
{
    overrides given = args.lighting.overrides;
    s.base_color = given.base_color.r < 0.0 ? s.base_color : given.base_color;
    s.roughness = given.roughness < 0.0 ? max(s.roughness, LEAST_ROUGHNESS) : given.roughness;
    s.metallic = given.metallic < 0.0 ? s.metallic : given.metallic;
    return s;
}

#endif
