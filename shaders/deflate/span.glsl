// A span of a row: where it is kept, and how it becomes tokens.
#include "shaders/deflate/format.glsl"

layout(local_size_x = SECTION_SPANS) in;

const uint CHANNELS = 3 + (VARIANT & DEFLATE_WITH_ALPHA);
const uint SLOT_WORDS = CHANNELS * DEFLATE_SLOT_WORDS_PER_CHANNEL;
const uint FIRST_RESIDUAL = SLOT_WORDS - DEFLATE_SPAN_PIXELS;

#include "shaders/stream/slots.glsl"

// Runs are cut into tokens of whole pixels. Two longest matches are a whole number of pixels with
// either channel count, and the longest match is by far the cheapest to code.
const uint LONGEST_RUN = 2 * LONGEST_MATCH / CHANNELS;

// Bit i of a mask stands for pixel i. A token is a literal pixel, or the last pixel of a run that
// reaches back to the token before.
struct span_plan {
    uint tokens;
    uint literals;
    uint carried; // pixels of earlier spans that belong to the first token
};

// The lengths of the one or two matches that repeat a zero over `pixels`.
uvec2 run_matches(uint pixels)
{
    uint bytes = pixels * CHANNELS;
    uint first = bytes <= LONGEST_MATCH ? bytes : min(LONGEST_MATCH, bytes - SHORTEST_MATCH);
    return uvec2(first, bytes - first);
}
