#version 460
#extension GL_GOOGLE_include_directive : require
// Traces the rays of some of one patch's beams. A workgroup's patches are neighbours that all
// look the same way, so their rays keep together.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/lib/beams.glsl"
#include "shaders/lib/trace.glsl"

uint cluster_hit(Hit hit)
{
    Patch p = patch_facing(cell_at(hit.voxel), 4.0 * hit.normal);
    uint other_side = (p.number + TRANSPORT.cell_count) % patch_count();
    return TRANSPORT.patch_clusters.at[p.lift > 0.0 ? p.number : other_side];
}

// A ray's bit for each beam whose first ray ended otherwise than a neighbour's did. Only such a beam
// can hold an outline, so only its other rays are worth tracing.
uint doubtful_beams(uint group, uint number)
{
    const uint LEAST_NEIGHBOURS = 3;
    uint own = args.first_masks.at[group * patch_count() + number], differing = 0, neighbours = 0;
    for (uint k = 0; k < PATCH_NEIGHBOURS; k++) {
        uint other = neighbour_of(number, k).number;
        differing |= own ^ args.first_masks.at[group * patch_count() + other];
        neighbours += uint(other != number);
    }
    return neighbours < LEAST_NEIGHBOURS ? ~0u : differing;
}

void main()
{
    uint team = item() / ITEM_GROUP_SIZE, teams = BEAMS / args.item_beams, first_beam = team % teams * args.item_beams;
    uint group = first_beam / GROUP_BEAMS;
    uint own_rays = (~0u >> (32 - BEAM_RAYS * args.item_beams)) << (first_beam % GROUP_BEAMS * BEAM_RAYS);
    uint number = team / teams * ITEM_GROUP_SIZE + item() % ITEM_GROUP_SIZE;
    if (!has_item() || number >= patch_count())
        return;
    Patch p = load_patch(number);
    ivec3 cell = ivec3(p.centre) >> 1;
    vec2 jitter = jitter_at(cell);
    // On any plane, neighbours start with different rays.
    uint first_rays = 0x11111111u << ((cell.x ^ cell.z) & 1 | ((cell.y ^ cell.z) & 1) << 1);
    uint at = group * patch_count() + number;
    uint old_mask = VARIANT == RAYS_FIRST ? 0 : args.first_masks.at[at], mask = VARIANT == RAYS_FIRST ? ~0u : old_mask;
    uvec4 links = VARIANT == RAYS_FIRST ? uvec4(0) : load4(TRANSPORT.links, at);
    uint due = own_rays & (VARIANT == RAYS_FIRST ? first_rays : doubtful_beams(group, number) & ~first_rays);

    for (due = p.lift > 0.0 ? due : 0; due != 0; due &= due - 1) {
        uint bit = findLSB(due), slot = bit / BEAM_RAYS;
        vec3 direction;
        if (!ray_from_surface(p.normal, group * GROUP_BEAMS + slot, bit % BEAM_RAYS, jitter, direction))
            continue;
        Hit hit;
        bool is_stopped = trace(patch_origin(p), direction, 1e9, hit);
        uint decided = VARIANT == RAYS_FIRST ? 15u << slot * BEAM_RAYS : 1u << bit;
        mask = is_stopped ? mask | decided : mask & ~decided;
        if (is_stopped && beam_link(links, slot) == 0) {
            uint link = cluster_hit(hit) << 16 * (slot & 1);
            links |= uvec4(equal(uvec4(slot / 2), uvec4(0, 1, 2, 3))) * link;
            atomicOr(Words(TRANSPORT.links).at[4 * at + slot / 2], link);
        }
    }
    // Other items have the rest of these words.
    uint change = (mask ^ old_mask) & own_rays;
    if (change != 0 && VARIANT == RAYS_FIRST)
        atomicOr(args.first_masks.at[at], change);
    if (change != 0)
        atomicXor(TRANSPORT.masks.at[at], change);
}
