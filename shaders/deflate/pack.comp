#version 460
#extension GL_GOOGLE_include_directive : require
// Turns each span's literals and runs into bits in its own slot, and finds where in the section they go.
#include "shaders/lib/prelude.glsl"
#include "shaders/deflate/span.glsl"
#include "shaders/stream/pack.glsl"

// A length of 0 has a code of no bits.
uint match_code(uint length)
{
    return args.codes.at[DEFLATE_MATCH_CODES + length];
}

// And the matches between them.
void put_literals(span_plan plan)
{
    uint pixels = plan.literals, next_residual = load_residual(span, findLSB(pixels));
    uint coded = plan.opening - plan.carried; // bytes from the span's start, so it may wrap round
    do {
        uint pixel = findLSB(pixels);
        pixels &= pixels - 1;
        // Reading one pixel ahead hides the wait for memory.
        uint residual = next_residual;
        next_residual = load_residual(span, findLSB(pixels));

        uvec4 at = uvec4(residual, residual >> 8, residual >> 16, residual >> 24) & 255u;
        uvec4 codes = uvec4(args.codes.at[at.x], args.codes.at[at.y], args.codes.at[at.z],
                            CHANNELS == 4 ? args.codes.at[at.w] : 0);
        uvec2 kept = literal_bytes(residual, plan, pixel);
        uint match = match_code(pixel * CHANNELS + kept.x - coded);
        codes = mix(uvec4(0), codes, lessThan(uvec4(0, 1, 2, 3) - kept.x, uvec4(kept.y - kept.x)));
        put(match, 0);
        put(codes.x, codes.y);
        put(codes.z, codes.w);
        coded = pixel * CHANNELS + kept.y;
    } while (pixels != 0);
}

void main()
{
    begin_span();
    span_plan plan = unpack_plan(args.stream.plans.at[span]);
    if (span < args.stream.span_count && span % args.row_spans == 0)
        put(args.codes.at[PAETH_FILTER], 0);
    put(match_code(plan.opening), 0);
    if (plan.literals != 0)
        put_literals(plan);
    put(match_code(plan.closing), 0);
    if (span + 1 == args.stream.span_count)
        put(args.codes.at[DEFLATE_END_CODE], 0);
    end_span();
}
