// The material: Lambert under a GGX coat with Schlick's Fresnel term and separable Smith masking.
#ifndef LIB_BRDF
#define LIB_BRDF

const float DIELECTRIC_F0 = 0.04;
// D has no value at roughness 0.
const float LEAST_ROUGHNESS = 0.04;

// `sine2` is 1 - (n.h)^2. Taken from a cross product, it stays exact in the narrowest highlights.
// The result is the mean over a disc of half vectors whose squared radius is `disc2`. Near its peak
// GGX is the kernel of a form factor, so that mean is the form factor of a disc, over its area.
float ggx_distribution(float alpha2, float sine2, float disc2)
{
    float spread = mix(alpha2, 1.0, sine2) - disc2, overlap = 4.0 * alpha2 * disc2;
    float root = sqrt(spread * spread + overlap);
    float sum = root + abs(spread);
    return (2.0 / PI) * alpha2 * (spread > 0.0 ? 1.0 : sum) / (root * (spread > 0.0 ? sum : overlap));
}

// Twice the cosine over the masking term, which has a value at the horizon too.
float smith_divisor(float alpha2, float cosine)
{
    return cosine + sqrt(alpha2 + (1.0 - alpha2) * cosine * cosine);
}

float smith_masking(float alpha2, float cosine)
{
    return 2.0 * cosine / smith_divisor(alpha2, cosine);
}

// The Fresnel term is mix(F0, 1, this).
float schlick_weight(float v_dot_h)
{
    float rest = max(1.0 - v_dot_h, 0.0);
    return rest * rest * rest * rest * rest;
}

// Light that a surface sends to the eye, before its colours are applied. Each term is split by
// schlick_weight, so that lights can be summed with no knowledge of F0.
struct Reflected {
    vec3 diffuse;  // times (1 - F0)(1 - metallic) base
    vec3 specular; // times F0
    vec3 grazing;  // times 1
};

const Reflected NO_LIGHT = Reflected(vec3(0.0), vec3(0.0), vec3(0.0));

// `alpha2` is the fourth power of the roughness, and `radius` the source's as an angle.
void reflect_light(inout Reflected sum, vec3 n, vec3 v, vec3 l, float radius, float alpha2, vec3 irradiance)
{
    float n_dot_l = max(dot(n, l), 0.0);
    float n_dot_v = max(dot(n, v), 0.0);
    vec3 h = (l + v) * inversesqrt(max(dot(l + v, l + v), 1e-20));
    vec3 off_peak = cross(n, h);
    float disc2 = 0.25 * radius * radius / max(dot(v, h), 0.25);
    float coat = ggx_distribution(alpha2, dot(off_peak, off_peak), disc2) /
                 (smith_divisor(alpha2, n_dot_l) * smith_divisor(alpha2, n_dot_v));
    float weight = schlick_weight(dot(v, h));
    vec3 arriving = irradiance * n_dot_l;
    sum.diffuse += arriving * ((1.0 - weight) / PI);
    sum.specular += arriving * (coat * (1.0 - weight));
    sum.grazing += arriving * (coat * weight);
}

#endif
