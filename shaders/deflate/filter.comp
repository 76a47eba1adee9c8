#version 460
#extension GL_GOOGLE_include_directive : require
// Applies the Paeth filter, finds the runs of one byte, and counts symbols and the checksum's sums.
#include "shaders/lib/prelude.glsl"
#include "shaders/deflate/span.glsl"

// A few symbols make up most of a frame. Copies of the counts keep a GPU's lanes from queueing.
const uint COPIES = ON_CPU ? 1 : 16;
const uint EDGE_BATCH = ON_CPU ? 1 : 4; // loads that wait for memory together
const bool ROWS_ALIGNED = (VARIANT & DEFLATE_ROWS_ALIGNED) != 0;
const bool WIDE = (VARIANT & DEFLATE_16_BITS) != 0;

ARRAY_VIEW(PixelQuads, u64vec2, 16);

shared uint counts[DEFLATE_COUNTS * COPIES];
shared uint section_repeats[SECTION_SPANS];
shared uint section_end_bytes[SECTION_SPANS]; // a span's first, and above it its last
shared uint section_runs[SECTION_SPANS];
shared uint literal_ends[SECTION_SPANS];      // in bytes, if a run follows a span's last literal
shared uint broken_spans[SECTION_SPANS / 32]; // bit set: those that are not all one run

void count(uint symbol, uint amount)
{
    atomicAdd(counts[symbol * COPIES + gl_LocalInvocationIndex % COPIES], amount);
}

ivec4 channels_of(uint pixel)
{
    return ivec4(uvec4(pixel, pixel >> 8, pixel >> 16, pixel >> 24) & 255u);
}

// Past the end of the row the pixels are of no account.
uvec4 load_words(uint y, uint x)
{
    uint row = y * args.width;
    if (ROWS_ALIGNED) {
        // A CPU device pays for each component that it loads, however wide.
        u64vec2 pairs = PixelQuads(args.pixels).at[(row + min(x, args.width - 4)) / 4];
        return uvec4(unpackUint2x32(pairs.x), unpackUint2x32(pairs.y));
    }
    uvec4 at = row + min(x + uvec4(0, 1, 2, 3), args.width - 1);
    return uvec4(args.pixels.at[at.x], args.pixels.at[at.y], args.pixels.at[at.z],
                 args.pixels.at[at.w]);
}

// Two words of native 16-bit channels, as the file's bytes in two halves.
uvec2 halves_of(uvec2 words)
{
    uvec2 swapped = (words & 0x00ff00ffu) << 8 | words >> 8 & 0x00ff00ffu;
    return CHANNELS == 4 ? swapped : uvec2(swapped.x, swapped.x >> 24 | swapped.y << 8);
}

uvec4 load_quad(uint y, uint x)
{
    uvec4 words = load_words(y, x);
    return WIDE ? uvec4(halves_of(words.xy), halves_of(words.zw)) : words;
}

// What the filter takes to lie left of `x` and, with 16 bits, left of the half after it.
uvec2 load_left(uint y, uint x)
{
    uint at = y * args.width + max(x, 2) - 1;
    uvec2 left = WIDE ? halves_of(uvec2(args.pixels.at[at - 1], args.pixels.at[at]))
                      : uvec2(args.pixels.at[y * args.width + max(x, 1) - 1]);
    return x > 0 ? left : uvec2(0);
}

uint paeth_residual(ivec4 pixel, ivec4 left, ivec4 above, ivec4 corner)
{
    ivec4 from_left = abs(above - corner), from_above = abs(left - corner);
    ivec4 from_corner = abs(above - corner + left - corner);
    ivec4 guess = mix(corner, above, lessThanEqual(from_above, from_corner));
    guess = mix(guess, left, lessThanEqual(from_left, min(from_above, from_corner)));
    uvec4 bytes = uvec4(pixel - guess) & 255u;
    return (bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24) & CHANNEL_MASK;
}

// Of the span's bytes: their sum, and the sum of each times its place in the span.
uint byte_sum = 0, placed_sum = 0;

void count_literal(uint residual, uint pixel)
{
    uvec4 bytes = uvec4(channels_of(residual));
    count(bytes.r, 1);
    count(bytes.g, 1);
    count(bytes.b, 1);
    if (CHANNELS == 4)
        count(bytes.a, 1);
    uint sum = bytes.r + bytes.g + bytes.b + bytes.a;
    byte_sum += sum;
    placed_sum += pixel * CHANNELS * sum + bytes.g + 2 * bytes.b + 3 * bytes.a;
}

// Masks of pixels. A span's first byte is taken to repeat the one before, until that is known.
struct span_marks {
    uint zeros;
    uint repeats;      // each byte repeats the one before
    uint head_repeats; // the first does
    uint end_bytes;
};

// Stores the residuals, and counts the pixels that are not zero as literals.
span_marks filter_span(uint span, uint y, uint x, uint pixels)
{
    uint y_above = max(y, 1) - 1, has_above = y > 0 ? ~0u : 0;
    uvec2 on_left = load_left(y, x), on_corner = load_left(y_above, x) & has_above;
    ivec4 left[2] = {channels_of(on_left.x), channels_of(on_left.y)};
    ivec4 corner[2] = {channels_of(on_corner.x), channels_of(on_corner.y)};
    uvec3 masks = uvec3(0);
    uint first = 0, first_byte = 0, last_byte = 0;
    do {
        uvec4 quad = load_quad(y, x + first);
        uvec4 quad_above = load_quad(y_above, x + first) & has_above;
        uvec4 residuals;
        [[unroll]] for (uint i = 0; i < 4; i++) {
            ivec4 pixel = channels_of(quad[i]), above = channels_of(quad_above[i]);
            uint part = WIDE ? i % 2 : 0;
            uint residual = first + i < pixels ? paeth_residual(pixel, left[part], above, corner[part]) : 0;
            if (i == 0 && first == 0)
                first_byte = last_byte = residual & 255u;
            uint changes = (residual ^ (residual << 8 | last_byte)) & CHANNEL_MASK;
            masks |= uvec3(residual == 0, changes == 0, (changes & 255u) == 0) << (first + i);
            last_byte = residual >> (8 * CHANNELS - 8);
            if (residual != 0)
                count_literal(residual, first + i);
            residuals[i] = residual;
            left[part] = pixel;
            corner[part] = above;
        }
        Words4(args.stream.slots).at[slot_word(span, FIRST_RESIDUAL + first) / 4] = residuals;
        first += 4;
    } while (first < pixels);
    return span_marks(masks.x, masks.y, masks.z, first_byte | last_byte << 8);
}

// Adler-32's second sum weighs each byte by the number of bytes from it to the end.
void count_checksum(uint y, uint x)
{
    uint to_end = args.filtered_size - (y * (args.width * CHANNELS + 1) + 1 + x * CHANNELS);
    uint filter_byte = x == 0 ? PAETH_FILTER : 0;
    uint sum = byte_sum + filter_byte;
    count(DEFLATE_BYTE_SUM, sum);
    // One more modulus keeps the difference positive, and the product still fits in 32 bits.
    uint weighted = sum * (to_end % ADLER_MODULUS + ADLER_MODULUS) + filter_byte - placed_sum;
    count(DEFLATE_WEIGHTED_SUM, weighted % ADLER_MODULUS);
}

// Clears the bit of a span's first pixel, unless its first byte repeats the last of the span before.
uint joined(uint mask, uint local, bool follows)
{
    uint byte_before = section_end_bytes[max(local, 1) - 1] >> 8;
    return follows && (section_end_bytes[local] & 255u) == byte_before ? mask : mask & ~1u;
}

// Keeps the runs of three pixels or more. Shorter ones cost more as matches than as literals.
uint long_runs(bool follows, bool continues)
{
    uint local = gl_LocalInvocationIndex, next = min(local + 1, SECTION_SPANS - 1);
    uint64_t window = (follows ? section_repeats[max(local, 1) - 1] >> 30 : 0) |
                      uint64_t(joined(section_repeats[local], local, follows)) << 2 |
                      uint64_t(continues ? joined(section_repeats[next], next, true) : 0) << 34;
    uint64_t starts = window & window >> 1 & window >> 2;
    return uint((starts | starts << 1 | starts << 2) >> 2);
}

// The bytes of a run that lie before this span. The first span of a row or a section is always
// broken, since its first pixel repeats nothing.
uint run_before()
{
    uint local = gl_LocalInvocationIndex, word = local / 32;
    // Not a do-while: lavapipe 22 loses a value that only the last pass of a loop defines.
    uint broken = broken_spans[word] & (1u << local % 32) - 1;
    while (broken == 0)
        broken = broken_spans[--word];
    uint last_broken = 32 * word + uint(findMSB(broken));
    return CHANNELS * DEFLATE_SPAN_PIXELS * (local - last_broken) - literal_ends[last_broken];
}

// A span that a run passes through codes only longest matches, which are by far the cheapest, and
// leaves enough for one more. Where the run ends, the next pixel may add bytes to it.
void open_span(inout span_plan plan, uint pixels, bool continues)
{
    uint before = run_before(), least = min(before, SHORTEST_MATCH);
    plan.carried = least + (before - least) % LONGEST_MATCH;
    uint run = plan.carried + CHANNELS * min(uint(findLSB(plan.literals)), pixels);
    bool passes = plan.literals == 0 && continues;
    if (passes ? run >= LONGEST_MATCH + SHORTEST_MATCH : run + CHANNELS - 1 > LONGEST_MATCH)
        plan.opening = min(run - SHORTEST_MATCH, LONGEST_MATCH);
}

void count_match(uint length)
{
    if (length != 0)
        count(match_symbol(length), 1);
}

// Takes back the literals that runs took from a pixel, and counts the match before it. `coded` and the
// result are the bytes at which the runs before and after it start.
uint count_run_edge(span_plan plan, uint after_runs, uint pixel, uint residual, uint coded)
{
    uvec2 kept = literal_bytes(residual, plan, pixel);
    count(residual & 255u, -kept.x);
    count(residual >> (8 * CHANNELS - 8), kept.y - CHANNELS);
    count_match((after_runs >> pixel & 1) != 0 ? pixel * CHANNELS + kept.x - coded : 0);
    return pixel * CHANNELS + kept.y;
}

// Returns the byte at which the span's last run starts.
uint count_run_edges(uint span, span_plan plan, uint after_runs)
{
    uint coded = plan.opening - plan.carried;
    for (uint edges = after_runs | plan.cut_at_tail; edges != 0;) {
        uint residuals[EDGE_BATCH];
        uint ahead = edges;
        [[unroll]] for (uint i = 0; i < EDGE_BATCH; i++, ahead &= ahead - 1)
            residuals[i] = load_residual(span, findLSB(ahead));
        [[unroll]] for (uint i = 0; i < EDGE_BATCH; i++, edges &= edges - 1)
            if (edges != 0)
                coded = count_run_edge(plan, after_runs, findLSB(edges), residuals[i], coded);
    }
    return coded;
}

void plan_span(uint span, span_marks marks, uint valid, bool follows, bool continues)
{
    uint local = gl_LocalInvocationIndex, runs = section_runs[local], pixels = bitCount(valid);
    uint run_left = follows ? section_runs[max(local, 1) - 1] >> 31 : 0;
    uint run_right = continues ? section_runs[min(local + 1, SECTION_SPANS - 1)] << 31 : 0;
    uint literals = valid & ~runs, after_runs = literals & (runs << 1 | run_left);
    span_plan plan = span_plan(literals, after_runs & joined(marks.head_repeats, local, follows),
                               literals & (runs >> 1 | run_right), 0, 0, 0);
    if ((run_left | runs & 1) != 0)
        open_span(plan, pixels, continues);
    uint last_run = count_run_edges(span, plan, after_runs);
    bool ends_in_run = runs > literals;
    plan.closing = ends_in_run && !continues ? pixels * CHANNELS - last_run : 0;
    args.stream.plans.at[span] = pack_plan(plan);

    count_match(plan.opening);
    count_match(plan.closing);
    count(0, uint(bitCount(marks.zeros & literals)) * CHANNELS);
    for (uint counted = runs & ~marks.zeros; counted != 0;) {
        uint later = counted & counted + (counted & -counted); // without its first run
        count(load_residual(span, findLSB(counted)) & 255u, -CHANNELS * uint(bitCount(counted ^ later)));
        counted = later;
    }
}

void add_to_frame_counts()
{
    for (uint i = gl_LocalInvocationIndex; i < DEFLATE_COUNTS; i += SECTION_SPANS) {
        uint total = 0;
        // Starting at different copies spreads the lanes over the memory banks.
        [[unroll]] for (uint copy = 0; copy < COPIES; copy++)
            total += counts[i * COPIES + (copy + i / 2) % COPIES];
        if (total != 0)
            atomicAdd(args.counts.at[i], i < DEFLATE_SYMBOLS ? total : total % ADLER_MODULUS);
    }
}

void main()
{
    uint local = gl_LocalInvocationIndex, span = own_section() * SECTION_SPANS + local;
    uint y = span / args.row_spans, column = span - y * args.row_spans;
    uint x = column * DEFLATE_SPAN_PIXELS;
    bool present = span < args.stream.span_count;
    uint pixels = min(DEFLATE_SPAN_PIXELS, args.width - x);
    uint valid = present ? ~0u >> (DEFLATE_SPAN_PIXELS - pixels) : 0;
    // Runs end with the row, and with the section.
    bool follows = column > 0 && local > 0;
    bool continues = column + 1 < args.row_spans && local + 1 < SECTION_SPANS;

    for (uint i = local; i < DEFLATE_COUNTS * COPIES; i += SECTION_SPANS)
        counts[i] = 0;
    if (local < SECTION_SPANS / 32)
        broken_spans[local] = 0;
    barrier();

    span_marks marks = span_marks(0, 0, 0, 0);
    if (present) {
        marks = filter_span(span, y, x, pixels);
        count_checksum(y, x);
        if (x == 0)
            count(PAETH_FILTER, 1);
    }
    section_repeats[local] = marks.repeats & valid;
    section_end_bytes[local] = marks.end_bytes;
    barrier();

    uint runs = long_runs(follows, continues);
    section_runs[local] = runs;
    if (runs != ~0u) {
        uint last = findMSB(~runs);
        literal_ends[local] = last * CHANNELS + literal_bytes(load_residual(span, last), false, true).y;
        atomicOr(broken_spans[local / 32], 1u << local % 32);
    }
    barrier();

    plan_span(span, marks, valid, follows, continues);
    barrier();

    add_to_frame_counts();
}
