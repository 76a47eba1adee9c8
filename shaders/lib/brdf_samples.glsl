// Fixed directions for integrating the material's lobes. The normal is +z, and the view lies
// towards +x.
#ifndef LIB_BRDF_SAMPLES
#define LIB_BRDF_SAMPLES

#include "shaders/lib/brdf.glsl"

const uint LOBE_SAMPLES = 128;

// Covers one side of the plane of incidence; the other is its mirror image.
vec2 spiral(uint i)
{
    return vec2(PI * fract(0.5 + 0.61803399 * float(i)), (float(i) + 0.5) / float(LOBE_SAMPLES));
}

// Draws from the visible normals (Dupuy and Benyoub 2023), which leaves F x G1(n.l) as the weight.
// `weights` are the sample's in `specular` and `grazing`.
vec3 specular_sample(uint i, float alpha, vec3 view, out vec2 weights)
{
    vec2 u = spiral(i);
    vec3 stretched = normalize(vec3(alpha * view.xy, view.z));
    float z = (1.0 - u.y) * (1.0 + stretched.z) - stretched.z;
    vec3 h = stretched + vec3(sqrt(max(1.0 - z * z, 0.0)) * vec2(cos(u.x), sin(u.x)), z);
    h = normalize(vec3(alpha * h.xy, h.z));
    vec3 l = reflect(-view, h);
    float grazing = schlick_weight(dot(view, h));
    weights = vec2(1.0 - grazing, grazing) * smith_masking(alpha * alpha, max(l.z, 0.0)) / float(LOBE_SAMPLES);
    return l;
}

float diffuse_weight(vec3 view)
{
    float sum = 0.0;
    for (uint i = 0; i < LOBE_SAMPLES; i++) {
        vec2 u = spiral(i);
        vec3 l = vec3(sqrt(u.y) * vec2(cos(u.x), sin(u.x)), sqrt(1.0 - u.y));
        sum += 1.0 - schlick_weight(0.5 * length(l + view));
    }
    return sum / float(LOBE_SAMPLES);
}

#endif
