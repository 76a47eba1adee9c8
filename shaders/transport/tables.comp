#version 460
#extension GL_GOOGLE_include_directive : require
// Fills the table of albedos, and gives the host the beams' axes.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/lib/beams.glsl"
#include "shaders/lib/brdf_samples.glsl"

void main()
{
    if (!has_item())
        return;
    vec2 place = vec2(item() % ALBEDO_SIDE, item() / ALBEDO_SIDE) / float(ALBEDO_SIDE - 1);
    float n_dot_v = max(place.x, 0.01), roughness = max(place.y, LEAST_ROUGHNESS);
    vec3 view = vec3(sqrt(1.0 - n_dot_v * n_dot_v), 0.0, n_dot_v);
    vec2 sum = vec2(0.0), weights;
    for (uint i = 0; i < LOBE_SAMPLES; i++) {
        specular_sample(i, roughness * roughness, view, weights);
        sum += weights;
    }
    TRANSPORT.albedos.at[item()] = vec4(diffuse_weight(view), sum, 0.0);
    if (item() < 3 * BEAMS)
        args.results.at[item()] = floatBitsToUint(beam_axis(item() / 3)[item() % 3]);
}
