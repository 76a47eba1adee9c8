#version 460
#extension GL_GOOGLE_include_directive : require
// Finds how far a cell's own surface reaches on each side of its plane. A trained surface is many
// layers of splats, and a ray that started among them would be stopped at once.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/lib/trace.glsl"

const int REACH = 8;             // in voxels; a patch under more than this is buried
const float HEIGHT_STEPS = 4.0;  // to a voxel, so that the reach fills a word
// Of clear space that end a surface. Training leaves looser layers than a mesh gives.
const uint GAP_STEPS = 4, CAPTURE_GAP_STEPS = 8;
const float LEAST_COSINE = 0.6;  // a surfel that is turned farther belongs to a wall beside it
const float STRIDE_LIMIT = 3.0;
const float LEAST_CLEARANCE = 0.3;

// Gives how far the layers reach, or a negative number if they never end.
float top_of(uint heights)
{
    uint gap = args.has_a_capture != 0 ? CAPTURE_GAP_STEPS : GAP_STEPS;
    uint covered = heights | 1;
    [[unroll]] for (uint shift = 1; shift < CAPTURE_GAP_STEPS; shift *= 2)
        covered |= shift < gap ? covered << shift : 0;
    int end = findLSB(~covered);
    return end < 0 ? -1.0 : float(end - int(gap)) / HEIGHT_STEPS;
}

// Whether any of a ring of rays leaves the scene. `rise` is their slope over the plane.
bool sees_sky(vec3 origin, vec3 normal, float rise, uint rays)
{
    bool sees = false;
    for (uint i = 0; i < rays && !sees; i++) {
        float angle = 2.0 * PI * (float(i) + 0.3) / float(rays);
        Hit hit;
        sees = !trace(origin, normalize(tangents_of(normal) * vec2(cos(angle), sin(angle)) + rise * normal), 1e9, hit);
    }
    return sees;
}

// Where two bodies touch, each passes for a layer of the other, and a lift would end inside it. The
// way out is then sideways, along the gap.
float lift_in_gap(vec3 centre, vec3 normal, float lift)
{
    const float LOW = 0.25;
    bool is_shut_in = !sees_sky(centre + lift * normal, normal, 1.0, 4) && !sees_sky(centre + lift * normal, normal, 0.0, 8);
    return is_shut_in && sees_sky(centre + LOW * normal, normal, 0.0, 16) ? LOW : lift;
}

void main()
{
    if (!has_item())
        return;
    uvec4 words = load4(TRANSPORT.cells, item());
    Disc plane = unpack_disc(words.xy);
    mat2x3 tangents = tangents_of(plane.normal);
    // Large, thick splats make a fog, which is searched in longer steps.
    float blur = unpackUnorm4x8(words.z).x * BLUR_LIMIT, stride = clamp(blur, 1.0, STRIDE_LIMIT);
    uint above = 0, below = 0;
    for (int probe = 0; probe < 9 * (2 * REACH + 1); probe++) {
        ivec3 offset = place_in_box(probe, ivec3(3, 3, 0)) - ivec3(1, 1, REACH);
        ivec3 voxel = ivec3(floor(plane.centre + stride * (tangents * vec2(offset.xy) + float(offset.z) * plane.normal)));
        uint surfel = surfel_in(brick_at(voxel), voxel_in_brick(voxel));
        Disc other = unpack_disc(load2(TRANSPORT.surfels, surfel == NOWHERE ? 0 : surfel));
        float height = dot(other.centre - plane.centre, plane.normal) / stride;
        uint level = uint(abs(height) * HEIGHT_STEPS + 0.5);
        bool is_layer = surfel != NOWHERE && level < 32 && abs(dot(other.normal, plane.normal)) > LEAST_COSINE;
        above |= is_layer && height > 0.0 ? 1u << level : 0;
        below |= is_layer && height < 0.0 ? 1u << level : 0;
    }
    vec2 tops = vec2(top_of(above), top_of(below));
    // The thicker a surface is, the rougher.
    float thickness = tops.x < 0.0 || tops.y < 0.0 ? float(REACH) : tops.x + tops.y;
    vec2 heights = stride * (tops + 0.15 * thickness) + LEAST_CLEARANCE + blur;
    for (uint side = 0; side < 2 && args.has_a_capture == 0; side++)
        for (bool is_due = tops[side] > 0.0; is_due; is_due = false)
            heights[side] = lift_in_gap(plane.centre, side == 0 ? plane.normal : -plane.normal, heights[side]);
    uvec2 lifts = uvec2(min(heights * LIFT_STEPS + 0.5, 255.0) * step(0.0, tops));
    Words(TRANSPORT.cells).at[4 * item() + 2] = lifts.x | lifts.y << 8;
}
