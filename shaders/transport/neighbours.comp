#version 460
#extension GL_GOOGLE_include_directive : require
// Finds the patches round each one that share its light, for smoothing away the noise of the rays.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

const float RING_RADIUS = 2.5;
// A difference in openness of this much is a real edge, such as where two things touch.
const float OPENNESS_DEVIATION = 0.12;

// Where to look for them, over the patch's plane. A capture's thick surface needs them all.
const float HEIGHTS[7] = {0.0, 1.5, -1.5, 3.5, 5.5, 7.5, 9.5};

bool is_capture()
{
    return args.has_a_capture != 0;
}

float likeness(Patch own, Patch other)
{
    float turn = smoothstep(0.5, 0.95, dot(own.normal, other.normal));
    float step_up = dot(patch_origin(other) - patch_origin(own), own.normal) / (1.0 + own.lift);
    float change = (other.openness - own.openness) / OPENNESS_DEVIATION;
    // All of a capture was seen, so a spot that is darker than its surroundings is a flaw of training.
    // It takes the light of the most open patch near it.
    if (is_capture() && change > 0.0) {
        turn = mix(turn, smoothstep(0.0, 0.5, dot(own.normal, other.normal)), min(change, 1.0));
        step_up /= 1.0 + 2.0 * change;
        change = 1.0 / (1.0 + change * change);
    }
    return other.lift > 0.0 && other.number != own.number ? turn * exp(-0.5 * (step_up * step_up + change * change)) : 0.0;
}

void main()
{
    if (!has_item())
        return;
    Patch own = load_patch(item());
    mat2x3 tangents = tangents_of(own.normal);
    for (uint k = 0; k < PATCH_NEIGHBOURS; k++) {
        float angle = 2.0 * PI * float(k) / float(PATCH_NEIGHBOURS);
        vec3 beside = own.centre + tangents * vec2(cos(angle), sin(angle)) * max(RING_RADIUS, 0.6 * own.lift);
        uint best = own.number;
        for (int level = 0; level < (is_capture() ? HEIGHTS.length() : 3); level++) {
            Patch other = patch_facing(cell_at(ivec3(floor(beside + HEIGHTS[level] * own.normal))), 4.0 * own.normal);
            uint weight = uint(255.0 * likeness(own, other));
            best = weight > best >> 24 ? other.number | weight << 24 : best;
        }
        TRANSPORT.neighbours.at[k * patch_count() + item()] = best;
    }
}
