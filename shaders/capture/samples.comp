#version 460
#extension GL_GOOGLE_include_directive : require
// Picks patches that cameras saw, by their places, so that their numbering does not matter.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

const float LEAST_EXPOSURE = 0.08;

// Each step can be undone, so no two patches share a ticket.
uint ticket_of(Patch p)
{
    uvec3 cell = uvec3(p.centre) >> 1;
    uint ticket = cell.x | cell.y << 10 | cell.z << 20 | uint(p.number < TRANSPORT.cell_count) << 30 | 1u << 31;
    [[unroll]] for (uint round = 0; round < 3; round++)
        ticket = (ticket ^ ticket >> 15) * 0x2c1b3c6du;
    return ticket ^ ticket >> 15;
}

// A patch that is unlike those round it belongs to a stray splat, or lies under one.
bool is_typical(Patch p)
{
    float sum = 0.0;
    for (uint k = 0; k < PATCH_NEIGHBOURS; k++)
        sum += neighbour_of(p.number, k).weight;
    return sum > 0.3 * float(PATCH_NEIGHBOURS);
}

void main()
{
    if (!has_item())
        return;
    Patch p = load_patch(item());
    uint ticket = ticket_of(p), slot = ticket % LIGHT_SAMPLES;
    // A loop, since a CPU device skips only those.
    for (bool is_due = p.openness > LEAST_EXPOSURE && ticket >= atomicOr(args.samples.at[slot].ticket, 0); is_due; is_due = false) {
        Outlook outlook = outlook_of(p);
        if (VARIANT == SAMPLES_DRAW) {
            atomicMax(args.samples.at[slot].ticket, outlook.exposure > LEAST_EXPOSURE && is_typical(p) ? ticket : 0);
        } else if (ticket == args.samples.at[slot].ticket) {
            args.samples.at[slot].lift = depth_of_surface(p);
            args.samples.at[slot].origin = patch_origin(p) - args.samples.at[slot].lift * p.normal;
            args.samples.at[slot].normal = p.normal;
            args.samples.at[slot].color = rgbe_decode(args.colors.at[item()]);
            args.samples.at[slot].bounce = outlook.bounce;
            for (uint group = 0; group < BEAM_GROUPS; group++)
                args.samples.at[slot].masks[group] = TRANSPORT.masks.at[group * patch_count() + item()];
        }
    }
}
