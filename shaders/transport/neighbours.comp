#version 460
#extension GL_GOOGLE_include_directive : require
// Finds the patches round each one that share its light, for smoothing away the noise of the rays.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

const float RING_RADIUS = 2.5;
// A difference in openness of this much is a real edge, such as where two things touch.
const float OPENNESS_DEVIATION = 0.12;

float likeness(Patch own, Patch other)
{
    float turn = smoothstep(0.5, 0.95, dot(own.normal, other.normal));
    float step_up = dot(patch_origin(other) - patch_origin(own), own.normal) / (1.0 + own.lift);
    float change = (other.openness - own.openness) / OPENNESS_DEVIATION;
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
        for (int level = 0; level < 3; level++) {
            float height = level == 2 ? -1.5 : 1.5 * float(level);
            Patch other = patch_facing(cell_at(ivec3(floor(beside + height * own.normal))), 4.0 * own.normal);
            uint weight = uint(255.0 * likeness(own, other));
            best = weight > best >> 24 ? other.number | weight << 24 : best;
        }
        TRANSPORT.neighbours.at[k * patch_count() + item()] = best;
    }
}
