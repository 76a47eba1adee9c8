#version 460
#extension GL_GOOGLE_include_directive : require
// Takes blocks from pixels to quantised coefficients. Eight invocations share a block: each takes a
// row, then a column, then an eighth of the zigzag.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/jpeg.h"

layout(local_size_x = JPEG_GROUP_BLOCKS, local_size_y = 8) in;
PASS_ARGS(jpeg_transform_args);

#include "shaders/jpeg/block.glsl"

const bool ROWS_ALIGNED = (VARIANT & JPEG_ROWS_ALIGNED) != 0;

shared float blocks[64][JPEG_GROUP_BLOCKS];
shared uint nonzero[2][JPEG_GROUP_BLOCKS];

float line[8];

// Four pixels of a row. The picture's last row and column go on for ever.
uvec4 quad_at(uvec2 place)
{
    uint row = min(place.y, args.height - 1) * args.width;
    if (ROWS_ALIGNED) {
        uvec4 quad = Words4(args.pixels).at[(row + min(place.x, args.width - 4)) / 4];
        return place.x < args.width ? quad : quad.wwww;
    }
    uvec4 at = row + min(place.x + uvec4(0, 1, 2, 3), args.width - 1);
    return uvec4(args.pixels.at[at.x], args.pixels.at[at.y], args.pixels.at[at.z], args.pixels.at[at.w]);
}

// A row of JFIF's Y, Cb or Cr, less 128, with `step` pixels each way to a sample. They are rounded,
// as a decoder's will be.
void load_row(uvec2 corner, uint component, const uint step)
{
    vec3 weights = component == 0   ? vec3(0.299, 0.587, 0.114)
                   : component == 1 ? vec3(-0.168736, -0.331264, 0.5)
                                    : vec3(0.5, -0.418688, -0.081312);
    float middle = component == 0 ? 128.0 : 0.0;
    [[unroll]] for (uint first = 0; first < 8; first += 4 / step) {
        uvec4 red_and_blue = uvec4(0), green = uvec4(0);
        [[unroll]] for (uint row = 0; row < step; row++) {
            uvec4 quad = quad_at(corner + step * uvec2(first, gl_LocalInvocationID.y) + uvec2(0, row));
            red_and_blue += quad & 0x00ff00ffu;
            green += quad >> 8 & 0xffu;
        }
        if (step == 2) {
            red_and_blue.xy = red_and_blue.xz + red_and_blue.yw;
            green.xy = green.xz + green.yw;
        }
        [[unroll]] for (uint i = 0; i < 4 / step; i++) {
            vec3 sum = vec3(red_and_blue[i] & 0xffff, green[i], red_and_blue[i] >> 16);
            line[first + i] = min(roundEven(dot(sum, weights) / (step * step)) - middle, 127.0);
        }
    }
}

// Stores the line's orthonormal DCT in the block. Even frequencies see only the sums of mirrored
// values, and odd ones only their differences.
void transform_line(uint first, uint stride)
{
    vec4 near = vec4(line[0], line[1], line[2], line[3]), far = vec4(line[7], line[6], line[5], line[4]);
    [[unroll]] for (uint u = 0; u < 8; u++) {
        vec4 basis = u == 0 ? vec4(sqrt(0.125)) : 0.5 * cos(vec4(1.0, 3.0, 5.0, 7.0) * (u * PI / 16.0));
        blocks[first + u * stride][gl_LocalInvocationID.x] = dot(u % 2 == 0 ? near + far : near - far, basis);
    }
}

// As libjpeg does, whose transform keeps eighths, and whose halves round away from zero.
int quantised(uint place, bool is_chroma)
{
    float value = blocks[args.zigzag[place]][gl_LocalInvocationID.x];
    float factor = mix(args.factors[0][place], args.factors[1][place], is_chroma);
    return int(sign(value) * fma(abs(value) + 1.0 / 16.0, factor, 0.5));
}

// Eight coefficients of 16 bits.
uvec4 quantise_eighth(uint eighth, bool is_chroma)
{
    uvec4 words = uvec4(0);
    uint places = 0;
    [[unroll]] for (uint i = 0; i < 8; i++) {
        int coefficient = quantised(8 * eighth + i, is_chroma);
        places |= uint(coefficient != 0) << i;
        words[i / 2] |= (uint(coefficient) & 0xffff) << 16 * (i % 2);
    }
    atomicOr(nonzero[eighth / 4][gl_LocalInvocationID.x], places << 8 * (eighth % 4));
    return words;
}

void main()
{
    uint own = gl_LocalInvocationID.x, part = gl_LocalInvocationID.y;
    uint span = args.first_block + gl_GlobalInvocationID.x;
    uint unit = span / UNIT_BLOCKS, block = span % UNIT_BLOCKS;
    bool is_chroma = block >= LUMA_BLOCKS;
    uint component = is_chroma ? block - LUMA_BLOCKS + 1 : 0;
    uvec2 corner = uvec2(unit % args.row_units, unit / args.row_units) * (SUBSAMPLED ? 16 : 8);
    corner += is_chroma ? uvec2(0) : 8 * uvec2(block % 2, block / 2);
    if (SUBSAMPLED && is_chroma)
        load_row(corner, component, 2);
    else
        load_row(corner, component, 1);
    transform_line(8 * part, 1);
    if (part < 2)
        nonzero[part][own] = 0;
    barrier();

    [[unroll]] for (uint row = 0; row < 8; row++)
        line[row] = blocks[8 * row + part][own];
    transform_line(part, 8);
    barrier();

    uvec4 words = quantise_eighth(part, is_chroma);
    Words4(args.stream.slots).at[slot_word(span, JPEG_FIRST_COEFFICIENT + 4 * part) / 4] = words;
    barrier();

    bool is_seen = corner.x < args.width && corner.y < args.height;
    uvec2 places = is_seen ? uvec2(nonzero[0][own] & ~1u, nonzero[1][own]) : uvec2(0);
    if (part == 0)
        args.stream.plans.at[span] = uvec4(places, bitfieldExtract(int(words.x), 0, 16), 0);
}
