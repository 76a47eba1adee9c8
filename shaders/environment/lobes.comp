#version 460
#extension GL_GOOGLE_include_directive : require
// Fits each cell's specular lobe with a few round kernels, by expectation maximisation. One blurred
// look-up (the split sum) misses the lobe's stretch, and is 20% off under a low sun.
#include "shaders/lib/prelude.glsl"

#include "shaders/lib/brdf_samples.glsl"
#include "shaders/lib/env_images.glsl"

layout(local_size_x = ENV_GROUP_SIZE) in;
PASS_ARGS(env_lobes_args);

const uint ROUNDS = 10;
// The fit serves dielectrics, whose grazing term counts most, and metals, where it hardly does.
const float TYPICAL_F0 = 0.2;

float alpha;
bool is_glossy; // so that the pair lies in the plane of incidence, as the lobe's tail does
vec3 view; // the normal is +z, and the view lies towards +x

struct Ray {
    vec3 offset;  // from the mirror direction: inwards, sideways, along it
    vec2 weights; // in `specular` and `grazing`
    float weight;
};

Ray lobe_ray(uint i)
{
    vec2 weights;
    vec3 l = specular_sample(i, alpha, view, weights);
    vec3 offset = vec3(dot(l.xz, view.zx), abs(l.y), l.z * view.z - l.x * view.x - 1.0);
    return Ray(offset, weights, TYPICAL_F0 * weights.x + weights.y);
}

// A component for each part: three in a row along the plane of incidence, and the pair.
struct Parts {
    vec4 angles;
    float aside;  // the sine of the pair's half angle
    vec4 spreads; // the geometric mean of the squared distance from the axis
    vec4 specular, grazing;
};

vec4 squared_distances(Parts parts, Ray ray)
{
    vec4 sides = vec4(0.0, 0.0, 0.0, is_glossy ? 0.0 : parts.aside), radii = sqrt(1.0 - sides * sides);
    parts.angles.w += is_glossy ? sign(ray.offset.x - parts.angles.w) * asin(parts.aside) : 0.0;
    vec4 half_sines = sin(0.5 * parts.angles);
    vec4 inwards = ray.offset.x - radii * sin(parts.angles), sideways = ray.offset.y - sides;
    vec4 along = ray.offset.z + (1.0 - radii) + 2.0 * radii * half_sines * half_sines;
    return inwards * inwards + sideways * sideways + along * along + 1e-4 * alpha * alpha;
}

// `apart` draws the parts towards their common axis. The rays lie on one side of the plane, where
// only half of a part in the row does.
Parts refit(Parts parts, float apart, float pair_share)
{
    Parts next = Parts(vec4(0.0), 0.0, vec4(0.0), vec4(1e-12), vec4(0.0));
    // The widest levels have no room for a tail, and are nearly Gaussians.
    float order = 1.0 + 10.0 * alpha * alpha;
    // A glossy lobe is stretched at every scale, so its parts take their width from across it.
    float narrowing = is_glossy ? apart * pair_share : 0.0;
    vec4 inwards = vec4(0.0), along = vec4(1e-12);
    for (uint i = 0; i < LOBE_SAMPLES; i++) {
        Ray ray = lobe_ray(i);
        vec4 squares = squared_distances(parts, ray), nearness = 1.0 / (1.0 + squares / (order * parts.spreads));
        vec4 density = (TYPICAL_F0 * parts.specular + parts.grazing) * pow(nearness, vec4(order + 1.0)) / parts.spreads;
        density.w *= 0.5 * pair_share;
        vec4 shares = density / dot(density, vec4(1.0)), pulls = shares * ray.weight * nearness;
        inwards += pulls * ray.offset.x;
        along += pulls * (ray.offset.z + 1.0);
        next.aside += pulls.w * (is_glossy ? abs(ray.offset.x - parts.angles.w) : ray.offset.y);
        next.spreads += shares * ray.weight * mix(log(squares), vec4(log(4.0 * ray.offset.y * ray.offset.y + 1e-4 * alpha * alpha)), narrowing);
        next.specular += shares * ray.weights.x;
        next.grazing += shares * ray.weights.y;
    }
    next.spreads = exp(next.spreads / (TYPICAL_F0 * next.specular + next.grazing));
    float centre = atan(dot(inwards, vec4(1.0)), dot(along, vec4(1.0)));
    next.angles = mix(vec4(centre), atan(inwards, along), apart);
    next.angles.w = is_glossy ? centre : next.angles.w;
    next.aside *= apart / length(vec3(inwards.w, along.w, next.aside));
    return next;
}

// The log2 of the spread of the level with this sharpest blur. A Gaussian's is 1.12 variances, and
// a wide one is less, on the sphere and cut by the horizon.
float spread_of_level(uint sharpest)
{
    float sum = 0.0;
    for (uint blur = sharpest; blur < ENV_BLURS; blur++) {
        float variance = ENV_LEAST_VARIANCE * exp2(float(blur));
        sum += tail_weight(sharpest, blur) * log2(1.123 * variance / (1.0 + 0.7 * variance));
    }
    return sum;
}

float blur_with_spread(float spread)
{
    float sharper = spread_of_level(0), blur = min(log2(spread) - sharper, 0.0);
    for (uint level = 1; level < ENV_BLURS; level++) {
        float wider = spread_of_level(level);
        blur += clamp((log2(spread) - sharper) / (wider - sharper), 0.0, 1.0);
        sharper = wider;
    }
    return blur;
}

void main()
{
    uint cell = gl_GlobalInvocationID.x;
    vec2 place = vec2(cell % ENV_LOBE_SIDE, cell / ENV_LOBE_SIDE) / float(ENV_LOBE_SIDE - 1);
    float roughness = mix(ENV_LEAST_ROUGHNESS, 1.0, place.y);
    float n_dot_v = max(1.0 - place.x * place.x, 0.005);
    alpha = roughness * roughness;
    is_glossy = roughness < ENV_PAIR_ROUGHNESS;
    view = vec3(sqrt(1.0 - n_dot_v * n_dot_v), 0.0, n_dot_v);

    // Towards a head-on view the plane of incidence spins freely. The parts move onto the lobe's
    // axis there, or a pinwheel would show.
    float apart = smoothstep(0.0, 0.4, view.x), width = min(2.0 * alpha, 0.7);
    float pair_share = smoothstep(0.0, 0.15, abs(roughness - ENV_PAIR_ROUGHNESS) - 1.0 / float(ENV_LOBE_SIDE - 1));
    Parts parts = Parts(vec4(0.0), 0.0, vec4(width * width), vec4(1.0), vec4(0.0));
    for (uint round = 0; round < ROUNDS; round++) {
        if (round == 2) {
            parts.angles += vec4(-1.0, 0.0, 1.0, 0.0) * width * view.x;
            parts.aside = is_glossy ? min(5.0 * width * view.x, 0.7) : width;
        }
        parts = refit(parts, round < 2 ? 0.0 : round + 2 < ROUNDS ? 1.0 : apart, round < 2 ? 1.0 : pair_share);
    }

    uint at = cell * (ENV_LOBE_PARTS + 1);
    [[unroll]] for (uint k = 0; k < ENV_LOBE_PARTS; k++)
        args.lobes.at[at + k] = vec4(view.x == 0.0 ? 0.0 : parts.angles[k] / alpha,
                                     blur_with_spread(parts.spreads[k]) - 2.0 * log2(alpha),
                                     vec2(parts.specular[k], parts.grazing[k]) * (k == ENV_LOBE_PARTS - 1 ? 0.5 : 1.0));
    args.lobes.at[at + ENV_LOBE_PARTS] = vec4(diffuse_weight(view), parts.aside * inversesqrt(1.0 - parts.aside * parts.aside) / alpha, 0.0, 0.0);
}
