// Writes finished samples in the forms of shaders/layout/layers.h, and the report for the host.

#include "shaders/lib/depth_pair.glsl"
#include "shaders/lib/material.glsl"
#include "shaders/lib/octahedral.glsl"

const bool DISPLAYS = (VARIANT & RASTER_DISPLAY) != 0;

// Reads as zero past the layer's own channels, which lets every branch below compile.
float sum_of(uint i, uint channel)
{
    return channel < CHANNELS ? sums[i][channel % CHANNELS] * (channel < FRONT_CHANNEL ? WEIGHT_SCALE : 1.0) : 0.0;
}

vec3 sums_from(uint i, uint channel)
{
    return vec3(sum_of(i, channel), sum_of(i, channel + 1), sum_of(i, channel + 2));
}

// As much of it as the layer has.
struct Sample {
    uvec4 words;
    vec2 depths;
};

float weighted_depth(uint i, uint channel, float coverage)
{
    return sum_of(i, channel) / max(1.0 - in_channel(channel, 1.0 - coverage), 1e-6);
}

Sample encode_surface(uint i, float coverage)
{
    float scale = coverage > 0.0 ? 1.0 / coverage : 0.0;
    vec3 base = sums_from(i, 0) * scale;
    vec4 material = HAS_MATERIALS ? vec4(sums_from(i, 7), sum_of(i, 10)) * scale : vec4(ESTIMATED_MATERIAL, 0.0, 0.0);
    float depth = sum_of(i, DEPTH_CHANNEL) * scale;
    float front = transmittance[i] < FRONT_LEVEL * OPEN ? sum_of(i, FRONT_CHANNEL) : 0.0;
    if (FOR_SHADOWS)
        front = pack_depth_pair(depth_pair_from(depth, weighted_depth(i, FRONT_CHANNEL + 1, coverage),
                                                weighted_depth(i, FRONT_CHANNEL, coverage), 1.0 - coverage));
    return Sample(uvec4(packHalf2x16(base.rg), packHalf2x16(vec2(base.b, 0.0)) | packUnorm2x16(vec2(0.0, coverage)),
                        pack_direction(sums_from(i, NORMAL_CHANNEL)), pack_material(material)),
                  vec2(depth, front));
}

Sample encode_number(uint i, float coverage)
{
    float most = 0.0, number = 0.0;
    [[unroll]] for (uint t = 0; t < TALLIES; t++) {
        number = sums[i][t % CHANNELS] > most ? sums[i][(TALLIES + t) % CHANNELS] : number;
        most = max(most, sums[i][t % CHANNELS]);
    }
    return Sample(floatBitsToUint(coverage > FRONT_LEVEL ? vec4(vec3(number), 1.0) : vec4(0.0)), vec2(0.0));
}

Sample encode_sample(uint i)
{
    float coverage = (OPEN - transmittance[i]) * (1.0 / OPEN);
    if (LAYER == LAYER_SURFACE)
        return encode_surface(i, coverage);
    if (LAYER == LAYER_NUMBERS)
        return encode_number(i, coverage);
    vec4 value = vec4(sums_from(i, 0), coverage);
    if (!DISPLAYS)
        return Sample(floatBitsToUint(value), vec2(0.0));
    display plain = args.display; // the constants spare the code of everything else
    plain.tonemap = TONEMAP_REINHARD;
    plain.values = LAYER == LAYER_CAPTURED ? VALUES_ENCODED : plain.values;
    return Sample(uvec4(pack_rgba8(display_color(plain, value, 0.0))), vec2(0.0));
}

bool is_in_layer(uvec2 position)
{
    return position.x < args.view.width && position.y < args.view.height;
}

void store_sample(Sample s, uvec2 position)
{
    uint index = position.y * args.view.width + position.x, plane = args.view.width * args.view.height;
    if (DISPLAYS)
        args.layer.at[index] = s.words.x;
    else
        Quads(args.layer).at[index] = pack_quad(s.words);
    if (LAYER == LAYER_SURFACE) {
        Floats(args.layer).at[4 * plane + index] = s.depths.x;
        Floats(args.layer).at[5 * plane + index] = s.depths.y;
    }
}

uint unsorted_segments()
{
    return args.control.it.splits[args.split_rounds].count;
}

void send_report()
{
    if (gl_WorkGroupID.xy == uvec2(0) && gl_LocalInvocationIndex == 0) {
        raster_report report = args.control.it.report;
        report.unsorted = unsorted_segments();
        args.report.it = report;
    }
}
