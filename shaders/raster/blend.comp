#version 460
#extension GL_GOOGLE_include_directive : require
// Each subgroup blends one block front to back, on its own: it picks the splats that reach the
// block out of the tile's list, and stops as soon as the block is opaque.

#include "shaders/lib/prelude.glsl"

#include "shaders/raster/common.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/display.glsl"
#include "shaders/raster/ellipse.glsl"
#include "shaders/raster/payload.glsl"
#include "shaders/raster/surfel.glsl"

#include "shaders/raster/accumulate.glsl"
#include "shaders/raster/output.glsl"

const uint SUBGROUPS = gl_WorkGroupSize.x / LANES;
const uint SEARCH_LOADS = 4;
const uint QUEUE_SIZE = 2 * SEARCH_LOADS * (LANES < 8 ? 8 : LANES);
// Splats between two tests for the end.
const uint STRIDE = STAGE_SPLATS < 8 ? STAGE_SPLATS : 8;

shared uint queue[SUBGROUPS][QUEUE_SIZE]; // a ring of ids
uint queue_head = 0, queue_tail = 0;

void share_within_subgroup()
{
    if (!ON_CPU) // where lanes are one vector, and a barrier would switch coroutines
        subgroupBarrier();
    else
        subgroupMemoryBarrierShared();
}

void search(uint first, uint end, uint block)
{
    uvec2 entries[SEARCH_LOADS];
    [[unroll]] for (uint i = 0; i < SEARCH_LOADS; i++) {
        uint index = first + i * LANES + gl_SubgroupInvocationID;
        entries[i] = index < end ? unpackUint2x32(args.entries.at[index]) : uvec2(0);
    }
    [[unroll]] for (uint i = 0; i < SEARCH_LOADS; i++) {
        bool reaches = (entries[i].y & 1u << block) != 0;
        uvec4 reaching = subgroupBallot(reaches);
        if (reaches)
            queue[gl_SubgroupID][(queue_tail + subgroupBallotExclusiveBitCount(reaching)) % QUEUE_SIZE] = entries[i].x;
        queue_tail += subgroupBallotBitCount(reaching);
    }
}

void blend_entries(uint next, uint end, uint block, vec2 origin)
{
    while (true) {
        for (; queue_tail - queue_head < STAGE_SPLATS && next < end; next += SEARCH_LOADS * LANES)
            search(next, end, block);
        uint count = min(queue_tail - queue_head, STAGE_SPLATS);
        if (count == 0)
            return;
        share_within_subgroup();
        [[unroll]] for (uint first = 0; first < STAGE_SPLATS; first += LANES) {
            uint slot = first + gl_SubgroupInvocationID;
            if (LANES <= STAGE_SPLATS || slot < STAGE_SPLATS)
                stage_splat(slot, queue[gl_SubgroupID][(queue_head + min(slot, count - 1)) % QUEUE_SIZE],
                            origin, slot < count);
        }
        queue_head += count;
        share_within_subgroup();
        for (uint slot = 0; slot < count; slot += STRIDE) {
            if (ON_CPU) { // where unrolling would only lengthen compilation
                [[dont_unroll]] for (uint i = slot; i < min(slot + STRIDE, count); i++)
                    blend_splat(i);
            } else {
                [[unroll]] for (uint i = 0; i < STRIDE; i++)
                    blend_splat(slot + i);
            }
            if (block_is_finished())
                return;
        }
    }
}

// Lists that take several rounds are so long that no two start in the same stretch of entries.
void exchange_carry(uint first_entry, uint block, bool saves)
{
    uint lane = (first_entry / BLEND_ROUND_ENTRIES * TILE_BLOCKS + block) * LANES + gl_SubgroupInvocationID;
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        uint at = (lane * SAMPLES + i) * CARRY_FLOATS;
        if (saves)
            args.carry.at[at] = transmittance[i];
        else
            transmittance[i] = args.carry.at[at];
        [[unroll]] for (uint c = 0; c < CHANNELS; c++)
            if (saves)
                args.carry.at[at + 1 + c] = sums[i][c];
            else
                sums[i][c] = args.carry.at[at + 1 + c];
    }
}

void main()
{
    raster_report report;
    uint unsorted = args.control.it.sorts[args.sort_rounds].count;
    if (gl_WorkGroupID.xy == uvec2(0) && gl_LocalInvocationIndex == 0) {
        report = args.control.it.report;
        report.unsorted = unsorted;
        args.report.it = report;
    }
    uvec4 tile = args.tiles.at[gl_WorkGroupID.y];
    uint block = gl_WorkGroupID.x * SUBGROUPS + gl_SubgroupID;
    uvec2 corner = tile_corner(unpack_tile(tile.x)) + uvec2(block % 4, block / 4) * BLOCK_SIDE;
    uvec2 size = uvec2(args.view.width, args.view.height);
    uint begin = ON_CPU ? args.round * BLEND_ROUND_ENTRIES : 0;
    uint end = ON_CPU ? min(begin + BLEND_ROUND_ENTRIES, tile.z) : tile.z;
    if (unsorted != 0 || any(greaterThanEqual(corner, size)) || (begin > 0 && begin >= end))
        return;

    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        transmittance[i] = OPEN;
        [[unroll]] for (uint c = 0; c < CHANNELS; c++)
            sums[i][c] = 0.0;
    }
    if (begin > 0)
        exchange_carry(tile.y, block, false);
    if (begin == 0 || !block_is_finished())
        blend_entries(tile.y + begin, tile.y + end, block, vec2(corner) + 0.5);
    if (end < tile.z) {
        exchange_carry(tile.y, block, true);
        return;
    }
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        uvec2 position = corner + sample_in_block(i);
        if (all(lessThan(position, size)))
            write_sample(i, position);
    }
}
