#version 460
#extension GL_GOOGLE_include_directive : require
// Fits each cell's specular lobe with a few round Gaussians, by expectation maximisation. One
// blurred look-up (the split sum) misses the lobe's stretch and tail, and is 20% off under a low sun.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/environment.h"
#include "shaders/lib/brdf.glsl"

layout(local_size_x = ENV_GROUP_SIZE) in;
PASS_ARGS(env_lobes_args);

const uint SAMPLES = 128;
const uint ROUNDS = 5;
const uint PAIR = ENV_LOBE_PARTS - 1;
// The fit serves dielectrics, whose grazing term counts most, and metals, where it hardly does.
const float TYPICAL_F0 = 0.2;

float alpha;
vec3 view; // the normal is +z, and the view lies towards +x

struct Ray {
    vec3 offset;  // from the mirror direction: inwards, sideways (folded), along it
    vec2 weights; // in `specular` and `grazing`
    float weight;
};

// Covers one side of the plane of incidence; the other is its mirror image.
vec2 spiral(uint i)
{
    return vec2(PI * fract(0.5 + 0.61803399 * float(i)), (float(i) + 0.5) / float(SAMPLES));
}

// Draws from the visible normals (Dupuy and Benyoub 2023), which leaves F x G1(n.l) as the weight.
Ray lobe_ray(uint i)
{
    vec2 u = spiral(i);
    vec3 stretched = normalize(vec3(alpha * view.xy, view.z));
    float z = (1.0 - u.y) * (1.0 + stretched.z) - stretched.z;
    vec3 h = stretched + vec3(sqrt(max(1.0 - z * z, 0.0)) * vec2(cos(u.x), sin(u.x)), z);
    h = normalize(vec3(alpha * h.xy, h.z));
    vec3 l = reflect(-view, h);
    float grazing = schlick_weight(dot(view, h));
    vec2 weights =
        vec2(1.0 - grazing, grazing) * smith_masking(alpha * alpha, max(l.z, 0.0)) / float(SAMPLES);
    vec3 offset = vec3(dot(l.xz, view.zx), abs(l.y), l.z * view.z - l.x * view.x - 1.0);
    return Ray(offset, weights, TYPICAL_F0 * weights.x + weights.y);
}

float diffuse_weight()
{
    float sum = 0.0;
    for (uint i = 0; i < SAMPLES; i++) {
        vec2 u = spiral(i);
        vec3 l = vec3(sqrt(u.y) * vec2(cos(u.x), sin(u.x)), sqrt(1.0 - u.y));
        sum += 1.0 - schlick_weight(0.5 * length(l + view));
    }
    return sum / float(SAMPLES);
}

struct Part {
    vec3 mean;    // of the offsets
    float square; // the mean of their squared lengths
    vec2 weights;
    float weight;
};

const Part NOTHING = Part(vec3(0.0), 0.0, vec2(0.0), 1e-20);

void add(inout Part part, Ray ray, float share)
{
    part.mean += share * ray.weight * ray.offset;
    part.square += share * ray.weight * dot(ray.offset, ray.offset);
    part.weights += share * ray.weights;
    part.weight += share * ray.weight;
}

Part averaged(Part part, bool is_pair)
{
    part.mean *= vec3(1.0, is_pair ? 1.0 : 0.0, 1.0) / part.weight;
    part.square /= part.weight;
    return part;
}

// One less the squared length of the mean direction, kept exact for narrow lobes.
float scatter(Part part)
{
    return clamp(part.square - dot(part.mean, part.mean), 1e-7, 0.999);
}

vec3 axis(Part part)
{
    return normalize(part.mean + vec3(0.0, 0.0, 1.0));
}

float inward_angle(vec3 offset)
{
    return atan(offset.x, offset.z + 1.0);
}

// Three parts in a row along the plane of incidence, and the pair beside them.
vec4 first_shares(Ray ray, float centre, float width, float breadth)
{
    float along = clamp(1.0 + (inward_angle(ray.offset) - centre) / width, 0.0, 2.0);
    float aside = min(ray.offset.y / breadth, 1.0);
    return vec4(max(1.0 - abs(along - vec3(0.0, 1.0, 2.0)), 0.0) * (1.0 - aside * aside),
                aside * aside);
}

Part parts[ENV_LOBE_PARTS];
// The parts as von Mises-Fisher distributions: their axes as offsets, concentrations and peaks.
mat4x3 axes;
vec4 sharpness, peaks;

void set_part(uint k, Part sum)
{
    parts[k] = averaged(sum, k == PAIR);
    float s = scatter(parts[k]);
    axes[k] = axis(parts[k]) - vec3(0.0, 0.0, 1.0);
    sharpness[k] = sqrt(1.0 - s) * (2.0 + s) / s; // Banerjee et al. 2005
    peaks[k] = sum.weight * (k == PAIR ? 0.5 : 1.0) * sharpness[k];
}

vec4 likely_shares(Ray ray)
{
    vec4 misses;
    [[unroll]] for (uint k = 0; k < ENV_LOBE_PARTS; k++)
        misses[k] = dot(ray.offset - axes[k], ray.offset - axes[k]);
    vec4 density = peaks * exp(max(-0.5 * sharpness * misses, -40.0));
    return density / dot(density, vec4(1.0));
}

void fit(Part whole)
{
    float centre = inward_angle(whole.mean);
    vec2 deviation = vec2(0.0);
    for (uint i = 0; i < SAMPLES; i++) {
        Ray ray = lobe_ray(i);
        deviation += ray.weight * vec2(abs(inward_angle(ray.offset) - centre), ray.offset.y);
    }
    deviation /= whole.weight;
    for (uint round = 0; round < ROUNDS; round++) {
        Part sums[ENV_LOBE_PARTS] = {NOTHING, NOTHING, NOTHING, NOTHING};
        for (uint i = 0; i < SAMPLES; i++) {
            Ray ray = lobe_ray(i);
            vec4 shares = round == 0 ? first_shares(ray, centre, deviation.x, 2.0 * deviation.y)
                                     : likely_shares(ray);
            [[unroll]] for (uint k = 0; k < ENV_LOBE_PARTS; k++)
                add(sums[k], ray, shares[k]);
        }
        [[unroll]] for (uint k = 0; k < ENV_LOBE_PARTS; k++)
            set_part(k, sums[k]);
    }
}

void main()
{
    uint cell = gl_GlobalInvocationID.x;
    vec2 place = vec2(cell % ENV_LOBE_SIDE, cell / ENV_LOBE_SIDE) / float(ENV_LOBE_SIDE - 1);
    float roughness = mix(ENV_LEAST_ROUGHNESS, 1.0, place.y);
    float n_dot_v = max(1.0 - place.x * place.x, 0.005);
    alpha = roughness * roughness;
    view = vec3(sqrt(1.0 - n_dot_v * n_dot_v), 0.0, n_dot_v);

    Part whole = NOTHING;
    for (uint i = 0; i < SAMPLES; i++)
        add(whole, lobe_ray(i), 1.0);
    whole = averaged(whole, false);
    fit(whole);

    // Towards a head-on view the plane of incidence spins freely. The parts move onto the lobe's
    // axis there, growing wider instead, or a pinwheel would show.
    float apart = smoothstep(0.0, 0.4, view.x);
    vec3 centre = view.x == 0.0 ? vec3(0.0, 0.0, 1.0) : axis(whole);
    uint at = cell * (ENV_LOBE_PARTS + 1);
    [[unroll]] for (uint k = 0; k < ENV_LOBE_PARTS; k++) {
        vec3 mean = parts[k].mean + vec3(0.0, 0.0, 1.0);
        vec3 off_axis = mean - centre * dot(mean, centre);
        float s = scatter(parts[k]) + (1.0 - apart * apart) * dot(off_axis, off_axis);
        mean -= (1.0 - apart) * off_axis;
        float variance = -0.5 * log(1.0 - min(s, 0.999));
        float level = clamp(log2(max(variance / ENV_LEAST_VARIANCE, 1.0)), 0.0, ENV_BLUR_LEVELS - 1);
        args.lobes.at[at + k] =
            vec4(atan(mean.x, mean.z), level, parts[k].weights * (k == PAIR ? 0.5 : 1.0));
        if (k == PAIR)
            args.lobes.at[at + k + 1] = vec4(mean.y / length(mean.xz), diffuse_weight(), 0.0, 0.0);
    }
}
