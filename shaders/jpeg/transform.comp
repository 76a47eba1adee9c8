#version 460
#extension GL_GOOGLE_include_directive : require
// An invocation takes one block from pixels to quantised coefficients.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/jpeg.h"

layout(local_size_x = JPEG_GROUP_SIZE) in;
PASS_ARGS(jpeg_transform_args);

#include "shaders/jpeg/block.glsl"

const bool CHROMA = (VARIANT & JPEG_CHROMA) != 0;
const bool ROWS_ALIGNED = (VARIANT & JPEG_ROWS_ALIGNED) != 0;
const uint STEP = CHROMA && SUBSAMPLED ? 2 : 1; // pixels each way to a sample

const uint ZIGZAG[64] = {
     0,  1,  8, 16,  9,  2,  3, 10, 17, 24, 32, 25, 18, 11,  4,  5,
    12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13,  6,  7, 14, 21, 28,
    35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
    58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
};

float values[64];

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

// JFIF's Y, Cb or Cr, less 128. They are rounded, as a decoder's will be.
void load_samples(uvec2 corner, bool is_red)
{
    vec3 weights = !CHROMA ? vec3(0.299, 0.587, 0.114)
                   : is_red ? vec3(0.5, -0.418688, -0.081312)
                            : vec3(-0.168736, -0.331264, 0.5);
    const uint QUAD_SAMPLES = 4 / STEP;
    [[unroll]] for (uint first = 0; first < 64; first += QUAD_SAMPLES) {
        uvec4 red_and_blue = uvec4(0), green = uvec4(0);
        [[unroll]] for (uint row = 0; row < STEP; row++) {
            uvec4 quad = quad_at(corner + STEP * uvec2(first % 8, first / 8) + uvec2(0, row));
            red_and_blue += quad & 0x00ff00ffu;
            green += quad >> 8 & 0xffu;
        }
        if (STEP == 2) {
            red_and_blue.xy = red_and_blue.xz + red_and_blue.yw;
            green.xy = green.xz + green.yw;
        }
        [[unroll]] for (uint i = 0; i < QUAD_SAMPLES; i++) {
            vec3 sum = vec3(red_and_blue[i] & 0xffff, green[i], red_and_blue[i] >> 16);
            values[first + i] = min(roundEven(dot(sum, weights) / (STEP * STEP)) - (CHROMA ? 0.0 : 128.0), 127.0);
        }
    }
}

// The orthonormal DCT of eight values. Even frequencies see only the sums of mirrored values, and odd
// ones only their differences.
void transform_line(uint first, uint stride)
{
    vec4 near, far;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        near[i] = values[first + i * stride];
        far[i] = values[first + (7 - i) * stride];
    }
    [[unroll]] for (uint u = 0; u < 8; u++) {
        vec4 basis = u == 0 ? vec4(sqrt(0.125)) : 0.5 * cos(vec4(1.0, 3.0, 5.0, 7.0) * (u * PI / 16.0));
        values[first + u * stride] = dot(u % 2 == 0 ? near + far : near - far, basis);
    }
}

// As libjpeg does, whose transform keeps eighths, and whose halves round away from zero.
int quantised(uint place)
{
    float value = values[ZIGZAG[place]];
    return int(sign(value) * fma(abs(value) + 1.0 / 16.0, args.factors[place], 0.5));
}

void main()
{
    const uint OWN_BLOCKS = CHROMA ? 2 : LUMA_BLOCKS;
    uint unit = args.first_unit + gl_GlobalInvocationID.x / OWN_BLOCKS, block = gl_GlobalInvocationID.x % OWN_BLOCKS;
    uint span = unit * UNIT_BLOCKS + (CHROMA ? LUMA_BLOCKS : 0) + block;
    if (span >= args.stream.span_count)
        return;
    uvec2 corner = uvec2(unit % args.row_units, unit / args.row_units) * (SUBSAMPLED ? 16 : 8);
    corner += CHROMA ? uvec2(0) : 8 * uvec2(block % 2, block / 2);
    load_samples(corner, block == 1);
    [[unroll]] for (uint row = 0; row < 8; row++)
        transform_line(8 * row, 1);
    [[unroll]] for (uint column = 0; column < 8; column++)
        transform_line(column, 8);

    uvec2 nonzero = uvec2(0);
    int dc = quantised(0);
    [[unroll]] for (uint quad = 0; quad < 8; quad++) {
        uvec4 words = uvec4(0);
        [[unroll]] for (uint i = 0; i < 8; i++) {
            uint place = 8 * quad + i;
            int coefficient = quantised(place);
            nonzero[place / 32] |= uint(place > 0 && coefficient != 0) << place % 32;
            words[i / 2] |= (uint(coefficient) & 0xffff) << 16 * (i % 2);
        }
        Words4(args.stream.slots).at[slot_word(span, JPEG_FIRST_COEFFICIENT + 4 * quad) / 4] = words;
    }
    bool is_seen = corner.x < args.width && corner.y < args.height;
    args.stream.plans.at[span] = uvec4(is_seen ? nonzero : uvec2(0), dc, 0);
}
