// Writes a lane's finished samples in the forms of shaders/layout/layers.h.

#include "shaders/lib/octahedral.glsl"

const bool DISPLAYS = (VARIANT & RASTER_DISPLAY) != 0;

// Reads as zero past the layer's own channels, which lets every branch below compile.
float sum_of(uint i, uint channel)
{
    return channel < CHANNELS ? sums[i][channel % CHANNELS] : 0.0;
}

vec3 sums_from(uint i, uint channel)
{
    return vec3(sum_of(i, channel), sum_of(i, channel + 1), sum_of(i, channel + 2));
}

void write_surface(uint i, uint index, float coverage)
{
    float scale = coverage > 0.0 ? 1.0 / coverage : 0.0;
    vec3 base = sums_from(i, 0) * scale;
    vec2 material = HAS_MATERIALS ? sums_from(i, 7).xy * scale : ESTIMATED_MATERIAL;
    Words4(args.layer).at[index] =
        uvec4(packHalf2x16(base.rg), packHalf2x16(vec2(base.b, 0.0)) | packUnorm2x16(vec2(0.0, coverage)),
              pack_direction(sums_from(i, 3)), packUnorm2x16(material));
    uint plane = args.view.width * args.view.height;
    float depth = sum_of(i, DEPTH_CHANNEL) * scale;
    Floats(args.layer).at[4 * plane + index] = depth;
    Floats(args.layer).at[5 * plane + index] = transmittance[i] < FRONT_LEVEL * OPEN ? sum_of(i, FRONT_CHANNEL) : depth;
}

void write_sample(uint i, uvec2 position)
{
    uint index = position.y * args.view.width + position.x;
    float coverage = (OPEN - transmittance[i]) * (1.0 / OPEN);
    if (LAYER == LAYER_SURFACE) {
        write_surface(i, index, coverage);
    } else if (LAYER == LAYER_SHADOW) {
        Floats4(args.layer).at[index] = mix(vec4(SHADOW_UNREACHED), vec4(sums_from(i, 0), sum_of(i, 3)),
                                            lessThan(vec4(transmittance[i]), LEVELS));
    } else if (DISPLAYS) {
        display plain = args.display; // the constants spare the code of everything else
        plain.tonemap = TONEMAP_REINHARD;
        plain.values = LAYER == LAYER_CAPTURED ? VALUES_ENCODED : plain.values;
        args.layer.at[index] = pack_rgba8(display_color(plain, vec4(sums_from(i, 0), coverage), 0.0));
    } else {
        Floats4(args.layer).at[index] = vec4(sums_from(i, 0), coverage);
    }
}
