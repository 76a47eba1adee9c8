#version 460
#extension GL_GOOGLE_include_directive : require
// Fits the best Huffman code of at most 15 bits to the counts, and writes the block's header.
//
// The lengths come from package-merge (Larmore and Hirschberg, 1990). Each of its 15 levels merges
// two sorted lists, so every item finds its place by itself with one search.
#include "shaders/lib/prelude.glsl"
#include "shaders/deflate/format.glsl"

const uint THREADS = 320;
layout(local_size_x = THREADS) in;

const uint SYMBOL_WORDS = THREADS / 32;
const uint UNUSED = ~0u;

// The two sorted lists are padded with UNUSED, so that a search needs no bounds.
const uint SEARCH_SIZE = 512;

shared uint weights[THREADS];      // by symbol
shared uint leaves[SEARCH_SIZE];   // the weights in rising order
shared uint packages[SEARCH_SIZE]; // the sums of pairs from the level below
shared uint merged[2 * DEFLATE_SYMBOLS];
shared uint leaf_count;
// For each level, the packages among the first 2 i items of its merged list.
shared uint packages_within[LONGEST_CODE][DEFLATE_SYMBOLS];
shared uint lengths[THREADS];
shared uint symbols_of_length[LONGEST_CODE + 1][SYMBOL_WORDS]; // bit sets
shared uint length_counts[LONGEST_CODE + 1];
shared uint codes[THREADS];

uvec4 weight_quad(uint quad)
{
    uint first = 4 * quad;
    return uvec4(weights[first], weights[first + 1], weights[first + 2], weights[first + 3]);
}

// Of equal weights the lower symbol goes first.
uint rank_of(uint symbol, uint weight)
{
    uvec4 own_quad = weight_quad(symbol / 4);
    uvec4 ranks = uvec4(equal(own_quad, uvec4(weight))) &
                  uvec4(lessThan(uvec4(0, 1, 2, 3), uvec4(symbol % 4)));
    for (uint first = 0; first < DEFLATE_COUNTS / 4; first += 8) {
        [[unroll]] for (uint i = 0; i < 8; i++) {
            uint bound = weight + uint(first + i < symbol / 4);
            ranks += uvec4(lessThan(weight_quad(first + i), uvec4(bound)));
        }
    }
    return ranks.x + ranks.y + ranks.z + ranks.w;
}

void place(uint level, uint position, uint weight, uint packages_up_to_here)
{
    merged[position] = weight;
    if (position % 2 == 1)
        packages_within[level][position / 2 + 1] = packages_up_to_here;
}

// Places leaf `item` and package `item`. Of equal weights the leaf goes first.
void merge_level(uint level, uint item, uint leaf, uint package)
{
    uint packages_before = 0, leaves_before = 0;
    // Three looks at once wait no longer than one, so each step quarters the range, and the last halves it.
    [[unroll]] for (uint range = SEARCH_SIZE; range > 1; range /= 4) {
        uint step = max(range / 4, 1);
        uvec2 passed = uvec2(0);
        [[unroll]] for (uint i = 1; i < min(range, 4); i++)
            passed += uvec2(packages[packages_before + i * step - 1] < leaf,
                            leaves[leaves_before + i * step - 1] <= package);
        packages_before += step * passed.x;
        leaves_before += step * passed.y;
    }
    place(level, item + packages_before, leaf, packages_before);
    if (package != UNUSED)
        place(level, item + leaves_before, package, item + 1);
}

// The filter byte and the end are always there, so there are two leaves at least. A package weighs
// at most 15 times the largest frame's bytes, which is less than UNUSED.
void merge_levels(uint item, uint leaf_total)
{
    uint leaf = leaves[item], package = UNUSED, package_total = 0;
    for (uint level = 0; level < LONGEST_CODE; level++) {
        if (item < leaf_total)
            merge_level(level, item, leaf, package);
        barrier();
        package_total = (leaf_total + package_total) / 2;
        if (item < package_total) {
            package = merged[2 * item] + merged[2 * item + 1];
            packages[item] = package;
        }
        barrier();
    }
}

// A leaf's code has one bit for each level whose chosen items include it.
uint length_of(uint rank, uint leaf_total)
{
    uint length = 0, pairs = leaf_total - 1;
    [[unroll]] for (uint i = 1; i <= LONGEST_CODE; i++) {
        uint chosen_packages = pairs == 0 ? 0 : packages_within[LONGEST_CODE - i][pairs];
        length += uint(rank < 2 * pairs - chosen_packages);
        pairs = chosen_packages;
    }
    return length;
}

uint canonical_code(uint symbol, uint length)
{
    uint code = 0;
    [[unroll]] for (uint shorter = 1; shorter < LONGEST_CODE; shorter++)
        code += shorter < length ? length_counts[shorter] << (length - shorter) : 0;
    [[unroll]] for (uint word = 0; word < SYMBOL_WORDS; word++) {
        int earlier = clamp(int(symbol) - int(32 * word), 0, 32);
        uint mask = earlier == 32 ? ~0u : (1u << earlier) - 1;
        code += uint(bitCount(symbols_of_length[length][word] & mask));
    }
    return make_code(bitfieldReverse(code) >> (32 - length), length);
}

// The length's symbol, its extra bits, and a zero bit for the distance, which is always 1.
uint match_code(uint length)
{
    if (length < SHORTEST_MATCH)
        return 0;
    uint code = codes[match_symbol(length)], extra = match_extra_bits(length);
    uint offset = (length - SHORTEST_MATCH) & ((1u << extra) - 1);
    return make_code(code_bits(code) | offset << code_size(code), code_size(code) + extra + 1);
}

// The header has a fixed size. It starts with these 30 nibbles: zlib's two bytes; three empty
// blocks, which bring the header to whole words; and the start of a final block with 286 symbols,
// 4 distances, and a code of 4 bits for each length from 0 to 15. The lengths follow.
const uint PREAMBLE_NIBBLES = 30;
const uvec4 PREAMBLE = uvec4(0x08020178, 0x78fb4020, 0x92492400, 0x00924924);

uint header_word(uint index)
{
    uint word = index < 4 ? PREAMBLE[index % 4] : 0;
    [[unroll]] for (uint i = 0; i < 8; i++) {
        uint nibble = 8 * index + i;
        uint length = nibble < PREAMBLE_NIBBLES ? 0 : lengths[nibble - PREAMBLE_NIBBLES];
        word |= bitfieldReverse(length) >> 28 << 4 * i;
    }
    return word;
}

void main()
{
    uint symbol = gl_LocalInvocationIndex;
    uint weight = symbol == END_SYMBOL ? 1 : symbol < DEFLATE_SYMBOLS ? args.counts.at[symbol] : 0;
    bool used = weight != 0;
    weights[symbol] = used ? weight : UNUSED;
    for (uint i = symbol; i < SEARCH_SIZE; i += THREADS)
        leaves[i] = packages[i] = UNUSED;
    if (symbol < (LONGEST_CODE + 1) * SYMBOL_WORDS)
        symbols_of_length[symbol / SYMBOL_WORDS][symbol % SYMBOL_WORDS] = 0;
    if (symbol <= LONGEST_CODE)
        length_counts[symbol] = 0;
    if (symbol == 0)
        leaf_count = 0;
    barrier();

    uint rank = 0;
    if (used) {
        rank = rank_of(symbol, weight);
        leaves[rank] = weight;
        atomicAdd(leaf_count, 1);
    }
    barrier();

    uint leaf_total = leaf_count;
    merge_levels(symbol, leaf_total);
    uint length = used ? length_of(rank, leaf_total) : 0;
    // Some decoders refuse a code with one distance, so two of them get a bit each.
    lengths[symbol] = symbol - DEFLATE_SYMBOLS < 2 ? 1 : length;
    if (used) {
        atomicOr(symbols_of_length[length][symbol / 32], 1u << symbol % 32);
        atomicAdd(length_counts[length], 1);
    }
    barrier();

    uint code = used ? canonical_code(symbol, length) : 0;
    codes[symbol] = code;
    barrier();

    if (symbol <= END_SYMBOL)
        args.codes.at[symbol == END_SYMBOL ? DEFLATE_END_CODE : symbol] = code;
    if (symbol <= LONGEST_MATCH)
        args.codes.at[DEFLATE_MATCH_CODES + symbol] = match_code(symbol);
    if (symbol < DEFLATE_HEADER_WORDS)
        args.header.at[symbol] = header_word(symbol);
}
