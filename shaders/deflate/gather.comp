#version 460
#extension GL_GOOGLE_include_directive : require
// Joins the slots into the stream, in host memory.
//
// The chunk's CRC is summed on the way, so that the host need not read the stream at all: it is the
// exclusive or of every word times x to the power of the bits from that word to the end.
#include "shaders/lib/prelude.glsl"
#include "shaders/deflate/span.glsl"
#include "shaders/layout/crc.h"
#include "shaders/stream/gather.glsl"

const uint CRC_AFTER_TYPE = 0xca50f9e1u; // the register once it has taken in "IDAT"
const uint CRC_STRIDE = 0x6427800eu;     // x to the power of the bits in one word for each invocation

shared uint section_crc;

uint adler32()
{
    uint sum = (1 + args.counts.at[DEFLATE_BYTE_SUM]) % ADLER_MODULUS;
    uint weighted = (args.filtered_size + args.counts.at[DEFLATE_WEIGHTED_SUM]) % ADLER_MODULUS;
    return weighted << 16 | sum;
}

void write_preface(uint word)
{
    uint summary = word == DEFLATE_OUTPUT_BITS ? body_bits : adler32();
    bool in_header = word >= DEFLATE_OUTPUT_HEADER;
    args.output_words.at[word] = in_header ? args.header.at[word - DEFLATE_OUTPUT_HEADER] : summary;
}

// The header counts as the words before the first section's.
uint header_crc_share()
{
    uint word = gl_LocalInvocationIndex - (SECTION_SPANS - DEFLATE_HEADER_WORDS);
    if (own_section() > 0 || word >= DEFLATE_HEADER_WORDS)
        return 0;
    return args.header.at[word] ^ (word == 0 ? CRC_AFTER_TYPE : 0);
}

uint carry_crc(uint crc, uint words)
{
    crc = crc_multiply(crc, args.crc_steps.low[words % DEFLATE_LOW_DIGITS]);
    for (uint place = 0, rest = words / DEFLATE_LOW_DIGITS; rest != 0; place++) {
        crc = crc_multiply(crc, args.crc_steps.high[place][rest % DEFLATE_HIGH_DIGITS]);
        rest /= DEFLATE_HIGH_DIGITS;
    }
    return crc;
}

void main()
{
    uint section = own_section(), local = gl_LocalInvocationIndex;
    if (local == 0)
        section_crc = 0;
    sum_sections();
    uint start = bits_before_section, end = start + args.stream.section_bits.at[section];
    uint first_word = (start + 31) / 32, end_word = (end + 31) / 32, whole_words = body_bits / 32;
    if (section == 0 && local < DEFLATE_OUTPUT_BODY)
        write_preface(local);

    uint own_first = first_word - first_word % LINE_WORDS + local;
    uint to_last_word = args.crc_steps.low[(end_word - 1 - own_first) % SECTION_SPANS];
    uint crc = header_crc_share();
    for (uint word = own_first; word < end_word; word += SECTION_SPANS) {
        uint bits = 0;
        if (word >= first_word) {
            bits = word_from(32 * word - start);
            args.output_words.at[DEFLATE_OUTPUT_BODY + word] = bits;
        }
        crc = crc_multiply(crc, CRC_STRIDE) ^ (word < whole_words ? bits : 0);
    }
    crc = subgroupXor(crc_multiply(crc, to_last_word));
    if (subgroupElect())
        atomicXor(section_crc, crc);
    barrier();
    if (local == 0)
        args.section_crcs.at[section] = carry_crc(section_crc, whole_words + 1 - end_word);
}
