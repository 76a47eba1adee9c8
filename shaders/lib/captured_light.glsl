// The light of shaders/layout/captured_light.h at a point. Define CAPTURED as that struct first.
#ifndef LIB_CAPTURED_LIGHT
#define LIB_CAPTURED_LIGHT

#include "shaders/lib/shadow.glsl"

float captured_sky(vec3 n)
{
    float terms[SKY_HARMONICS] = {1.0, n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.z * n.x, n.x * n.x - n.y * n.y, 3.0 * n.z * n.z - 1.0};
    float sum = 0.0;
    [[unroll]] for (uint i = 0; i < SKY_HARMONICS; i++)
        sum += CAPTURED.sky[i] * terms[i];
    return max(sum, 0.0);
}

// All but the sun.
vec3 captured_ambient(vec3 normal, float sky_share, vec3 bounce)
{
    return CAPTURED.tint * (CAPTURED.fill + sky_share * captured_sky(normal)) + bounce;
}

vec3 captured_sun(vec3 normal)
{
    return CAPTURED.sun * max(dot(normal, CAPTURED.sun_direction), 0.0);
}

float captured_sun_visibility(vec3 position, vec3 normal, float lift)
{
    float seen = 0.0;
    for (bool is_due = CAPTURED.shadow.size != 0; is_due; is_due = false)
        seen = shadow_visibility(CAPTURED.shadow, false, raised_towards(position, normal, lift, CAPTURED.sun_direction), normal);
    return seen;
}

// What is rough at a splat's scale also hides much of its own highlight.
float estimated_specular(float roughness)
{
    return mix(1.0, 0.5, clamp((roughness - GLOSSY_ROUGHNESS) / (MATTE_ROUGHNESS - GLOSSY_ROUGHNESS), 0.0, 1.0));
}

#endif
