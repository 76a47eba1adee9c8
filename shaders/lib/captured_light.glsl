// The light of shaders/layout/captured_light.h at a point. Define CAPTURED as that struct first.
#ifndef LIB_CAPTURED_LIGHT
#define LIB_CAPTURED_LIGHT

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
