#version 460
#extension GL_GOOGLE_include_directive : require
// Turns float pixels into the rows of an OpenEXR file.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/exr.h"
#include "shaders/layout/words.h"

layout(local_size_x = GROUP_WORDS) in;
PASS_ARGS(words_args);

void main()
{
    uint word = args.first_word + gl_GlobalInvocationID.x;
    if (word >= args.word_count)
        return;
    uint row_floats = args.width * args.channels, row_words = EXR_ROW_PREFIX_WORDS + row_floats;
    uint row = word / row_words, place = word % row_words;
    uint index = max(place, EXR_ROW_PREFIX_WORDS) - EXR_ROW_PREFIX_WORDS;
    uint x = index % args.width, channel = args.channels - 1 - index / args.width;
    uint value = args.pixels.at[row * row_floats + x * args.channels + channel];
    args.output_words.at[word] = place == 0 ? row : place == 1 ? 4 * row_floats : value;
}
