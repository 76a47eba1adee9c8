#version 460
#extension GL_GOOGLE_include_directive : require
// Turns each span's tokens into bits in its own slot, and finds where in the section they go.
#include "shaders/lib/prelude.glsl"
#include "shaders/deflate/span.glsl"
#include "shaders/stream/pack.glsl"

uint residual_of_first(uint tokens)
{
    uint pixel = uint(findLSB(tokens)) % DEFLATE_SPAN_PIXELS;
    return args.stream.slots.at[slot_word(span, FIRST_RESIDUAL + pixel)];
}

void put_tokens(span_plan plan)
{
    uint tokens = plan.tokens, next_residual = residual_of_first(tokens);
    int before = -1 - int(plan.carried);
    do {
        int pixel = findLSB(tokens);
        tokens &= tokens - 1;
        // Reading one token ahead hides the wait for memory.
        uint residual = next_residual;
        next_residual = residual_of_first(tokens);

        bool literal = (plan.literals >> pixel & 1) != 0;
        uvec4 bytes = uvec4(residual, residual >> 8, residual >> 16, residual >> 24) & 255u;
        uvec2 matches = run_matches(uint(pixel - before));
        uvec4 at = literal ? bytes : DEFLATE_MATCH_CODES + uvec4(matches.x, 0, matches.y, 0);
        uvec4 codes = uvec4(args.codes.at[at.x], args.codes.at[at.y], args.codes.at[at.z],
                            CHANNELS == 4 ? args.codes.at[at.w] : 0);
        put(codes.x, codes.y);
        put(codes.z, codes.w);
        before = pixel;
    } while (tokens != 0);
}

void main()
{
    begin_span();
    uvec4 plan = args.stream.plans.at[span];
    if (span < args.stream.span_count && span % args.row_spans == 0)
        put(args.codes.at[PAETH_FILTER], 0);
    if (plan.x != 0)
        put_tokens(span_plan(plan.x, plan.y, plan.z));
    if (span + 1 == args.stream.span_count)
        put(args.codes.at[DEFLATE_END_CODE], 0);
    end_span();
}
