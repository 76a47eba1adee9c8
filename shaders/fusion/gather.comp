#version 460
#extension GL_GOOGLE_include_directive : require
// Averages the normals of the pixels where a splat is at the surface.
#include "shaders/lib/prelude.glsl"

#include "shaders/fusion/common.glsl"

#include "shaders/lib/largest_axis.glsl"

const uint POINTS = 2;
const float SURFACE_DEPTH = 0.7;
// The weight of a splat that is half trusted. One that is always seen squarely would have 1.
const float HALF_TRUSTED = 0.005;

uint sum_index(uint column)
{
    return column * args.splat_count + item();
}

void main()
{
    if (!has_item())
        return;
    Blob blob = load_blob(item());
    // A leaf is seen from both sides, so the axis comes from a sum that ignores the sign.
    mat3 axes = mat3(1e-9);
    vec3 sum = vec3(0.0);
    if (args.first_view > 0)
        [[unroll]] for (uint i = 0; i < FUSION_SUMS; i++) {
            vec4 kept = args.sums.at[sum_index(i)];
            axes[i] = kept.xyz;
            sum[i] = kept.w;
        }
    for (uint view = args.first_view; view < args.end_view && blob.depth > 0.0; view++) {
        Footprint f = footprint_of(blob, view);
        vec2 chance = chance_of(item(), view);
        [[unroll]] for (uint k = 0; k < POINTS; k++) {
            vec3 point = point_of(f, 0.8 * (float(k) + chance.x) / float(POINTS), chance.y + float(k) / float(POINTS));
            uint pixel = pixel_index(view - args.first_view, point.xy);
            vec4 plane = unpackSnorm4x8(args.slopes.at[pixel]);
            float gap = (uintBitsToFloat(args.nearness.at[pixel]) - point.z) / SURFACE_DEPTH;
            float weight = plane.w / ((1.0 + gap * gap) * float(FUSION_VIEWS * POINTS));
            vec3 normal = plane.xyz * args.views[view];
            axes += outerProduct(weight * normal, normal);
            sum += weight * normal;
        }
    }
    if (args.end_view < FUSION_VIEWS) {
        [[unroll]] for (uint i = 0; i < FUSION_SUMS; i++)
            args.sums.at[sum_index(i)] = vec4(axes[i], sum[i]);
        return;
    }
    vec3 axis = largest_axis(axes);
    float total = axes[0].x + axes[1].y + axes[2].z, side = dot(sum, axis) / total;
    // Where there is one side only, the plain mean is truer at a corner.
    vec3 normal = normalize((side < 0.0 ? -axis : axis) + 4.0 * side * side * sum / total);
    // Near the ball's edge the maps show a cut, and no surface.
    float inside = 1.0 - smoothstep(0.45, 0.5, length(blob.centre) / float(args.side));
    // In a thicket the views agree on no axis, and chance would pick one.
    float agreement = smoothstep(0.5, 0.8, dot(axis, axes * axis) / total);
    args.normals.at[item()] = packSnorm4x8(vec4(inside * agreement * total / (total + HALF_TRUSTED) * normal, abs(side)));
}
