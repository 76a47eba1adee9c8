#version 460
#extension GL_GOOGLE_include_directive : require
// An invocation gives one block's coefficients their Huffman codes.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/jpeg.h"

layout(local_size_x = SECTION_SPANS) in;
PASS_ARGS(jpeg_args);

#include "shaders/jpeg/block.glsl"
#include "shaders/stream/code.glsl"
#include "shaders/stream/pack.glsl"

const uint END_OF_BLOCK = 0x00;
const uint SIXTEEN_ZEROS = 0xf0;

shared uint codes[2 * JPEG_CODES];

// The code of a symbol that ends in the value's size, and then the value: less one if it is negative.
void put_value(uint first_symbol, int value)
{
    uint size = uint(findMSB(abs(value)) + 1);
    uint bits = bitfieldReverse(uint(value < 0 ? value - 1 : value)) >> 1 >> 31 - size;
    put(codes[first_symbol + size], make_code(bits, size));
}

int coefficient_at(uint place)
{
    uint word = args.stream.slots.at[slot_word(span, JPEG_FIRST_COEFFICIENT + place / 2)];
    return bitfieldExtract(int(word), 16 * int(place % 2), 16);
}

// 64 where there is none.
uint first_of(uvec2 places)
{
    return places.x != 0 ? findLSB(places.x) : places.y != 0 ? 32 + findLSB(places.y) : 64;
}

void put_ac(uint table, uvec2 nonzero)
{
    uint before = 0, place = first_of(nonzero);
    int next = coefficient_at(place % 64);
    while (place < 64) {
        nonzero &= nonzero - (nonzero.x != 0 ? uvec2(1, 0) : uvec2(0, 1));
        // Reading one coefficient ahead hides the wait for memory.
        int value = next;
        next = coefficient_at(first_of(nonzero) % 64);
        uint zeros = place - before - 1;
        for (; zeros >= 16; zeros -= 16)
            put(codes[table + SIXTEEN_ZEROS], 0);
        put_value(table + 16 * zeros, value);
        before = place;
        place = first_of(nonzero);
    }
    if (before < 63)
        put(codes[table + END_OF_BLOCK], 0);
}

void put_block()
{
    uint block = span % UNIT_BLOCKS, table = block < LUMA_BLOCKS ? 0 : JPEG_CODES;
    uint back = block >= LUMA_BLOCKS ? UNIT_BLOCKS : block == 0 ? 3 : 1; // to the last of its component
    uvec4 plan = args.stream.plans.at[span];
    int predicted = span < back ? 0 : int(args.stream.plans.at[max(span, back) - back].z);
    put_value(table + JPEG_DC_CODES, int(plan.z) - predicted);
    put_ac(table, plan.xy);
}

void main()
{
    for (uint i = gl_LocalInvocationIndex; i < 2 * JPEG_CODES; i += SECTION_SPANS)
        codes[i] = args.codes[i];
    barrier();
    begin_span();
    if (span < args.stream.span_count)
        put_block();
    end_span();
}
