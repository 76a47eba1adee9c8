// The light of shaders/layout/captured_light.h at a point. Define CAPTURED as that struct first.
#ifndef LIB_CAPTURED_LIGHT
#define LIB_CAPTURED_LIGHT

#include "shaders/lib/rgbe.glsl"

// What the patches round a point hold.
struct Captured {
    vec3 bounce, base_color;
    vec4 shares;
};

const vec4 OPEN_SHARES = vec4(1.0, MATTE_ROUGHNESS, 1.0, 0.0);

Captured captured_in_the_open(float weight)
{
    return Captured(vec3(0.0), vec3(0.0), weight * OPEN_SHARES);
}

void add_captured(inout Captured sum, uint patch_number, float weight)
{
    uvec4 words = load4(CAPTURED.patches, patch_number);
    sum.bounce += weight * rgbe_decode(words.x);
    sum.base_color += weight * rgbe_decode(words.y);
    sum.shares += weight * unpackUnorm4x8(words.z);
}

// From a sum with weights of `total`. Only the share `inside` of the light is theirs to say.
Captured mean_captured(Captured sum, float total, float inside)
{
    float share = inside / total;
    return Captured(sum.bounce * share, sum.base_color / total, sum.shares * share + OPEN_SHARES * (1.0 - inside));
}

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

#endif
