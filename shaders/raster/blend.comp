#version 460
#extension GL_GOOGLE_include_directive : require
// Each subgroup blends one block front to back, on its own: it picks the splats that reach the
// block out of the tile's list, and stops as soon as the block is opaque.

#include "shaders/lib/prelude.glsl"

#define ARGS blend_args
#include "shaders/raster/common.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/display.glsl"
#include "shaders/raster/ellipse.glsl"
#include "shaders/raster/record.glsl"
#include "shaders/raster/payload.glsl"
#include "shaders/raster/surfel.glsl"

#include "shaders/raster/accumulate.glsl"
#include "shaders/raster/output.glsl"

const uint SUBGROUPS = gl_WorkGroupSize.x / LANES;
const uint SEARCH_LOADS = ON_CPU ? 2 : 4;
const uint QUEUE_SIZE = 2 * SEARCH_LOADS * LANES;
// Splats that a cluster blends in one pass of the loop. Unrolling only slows a CPU device's compiler.
const uint UNROLL = ON_CPU ? 1 : CLUSTERS == 1 ? 16 : 4;

shared uint queue[SUBGROUPS * QUEUE_SIZE]; // a ring of ids for each subgroup
uint queue_head = 0, queue_tail = 0;

void share_within_subgroup()
{
    if (ON_CPU) // where lanes are one vector, and a barrier would switch coroutines
        subgroupMemoryBarrierShared();
    else
        subgroupBarrier();
}

// Queues the splats that reach the block. It loads past `end`: see ENTRY_OVERREAD.
void search(uint first, uint end, uint block)
{
    Pairs own = Pairs(uint64_t(args.entries) + 8 * uint64_t(first + gl_SubgroupInvocationID));
    int left = int(end - first - gl_SubgroupInvocationID);
    uvec2 entries[SEARCH_LOADS];
    [[unroll]] for (uint i = 0; i < SEARCH_LOADS; i++)
        entries[i] = unpackUint2x32(own.at[i * LANES]);
    [[unroll]] for (uint i = 0; i < SEARCH_LOADS; i++) {
        bool reaches = (entries[i].y & 1u << block) != 0 && left > int(i * LANES);
        uvec4 reaching = subgroupBallot(reaches);
        uint slot = queue_tail + subgroupBallotExclusiveBitCount(reaching);
        if (reaches)
            queue[gl_SubgroupID * QUEUE_SIZE | slot % QUEUE_SIZE] = entries[i].x;
        queue_tail += subgroupBallotBitCount(reaching);
    }
}

// Clusters read the packet side by side, so slot s holds the next splat of cluster s % CLUSTERS.
void fill_packet(uint count, uint each, vec2 origin)
{
    [[unroll]] for (uint first = 0; first < PACKET_SPLATS; first += LANES) {
        uint slot = first + gl_SubgroupInvocationID;
        uint place = slot % CLUSTERS * each + slot / CLUSTERS;
        load_splat(slot, queue[gl_SubgroupID * QUEUE_SIZE | (queue_head + min(place, count - 1)) % QUEUE_SIZE], origin,
                    place < count);
    }
    queue_head += count;
}

void blend_packet(uint each, bool finds_front)
{
    for (uint done = 0; done < each; done += UNROLL)
        [[unroll]] for (uint i = 0; i < UNROLL; i++)
            blend_splat((done + i) * CLUSTERS + cluster(), finds_front);
}

void blend_entries(uint next, uint end, uint block, vec2 origin)
{
    while (!block_is_finished()) {
        for (; queue_tail - queue_head < PACKET_SPLATS && next < end; next += SEARCH_LOADS * LANES)
            search(next, end, block);
        uint count = min(queue_tail - queue_head, PACKET_SPLATS);
        if (count == 0)
            return;
        uint each = (count + CLUSTERS * UNROLL - 1) / (CLUSTERS * UNROLL) * UNROLL;
        share_within_subgroup();
        fill_packet(count, each, origin);
        share_within_subgroup();
        blend_packet(each, CLUSTERS == 1);
        if (CLUSTERS > 1) {
            if (join_clusters() && LAYER == LAYER_SURFACE && !FOR_SHADOWS)
                blend_packet(each, true);
            clear_samples();
        }
    }
}

// Saves or restores a block's samples between rounds. A list that takes several rounds is longer than
// BLEND_ROUND_ENTRIES, so its first entry divided by that is a slot that no other such list has.
void exchange_carry(uint first_entry, uint block, bool saves)
{
    uint lane = (first_entry / BLEND_ROUND_ENTRIES * TILE_BLOCKS + block) * CLUSTER_LANES +
                gl_SubgroupInvocationID % CLUSTER_LANES;
    if (cluster() != 0)
        return;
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
    if (!ON_CPU)
        send_report();
    // A CPU device gives each thread one unbroken run of the workgroups. With the axes swapped, each
    // run holds some blocks of every tile, and the threads end together.
    uvec2 group = ON_CPU ? gl_WorkGroupID.yx : gl_WorkGroupID.xy;
    uvec4 tile = args.tiles.at[args.first + group.y];
    uint block = group.x * SUBGROUPS + gl_SubgroupID;
    uvec2 corner = tile_corner(unpack_tile(tile.x)) + uvec2(block % 4, block / 4) * BLOCK_SIDE;
    uint begin = ON_CPU ? args.round * BLEND_ROUND_ENTRIES : 0;
    uint end = ON_CPU ? min(begin + BLEND_ROUND_ENTRIES, tile.z) : tile.z;
    if (unsorted_segments() != 0 || !is_in_layer(corner) || (begin > 0 && begin >= end))
        return;

    begin_block();
    if (begin > 0) {
        exchange_carry(tile.y, block, false);
        if (CLUSTERS > 1) {
            join_clusters();
            clear_samples();
        }
    }
    blend_entries(tile.y + begin, tile.y + end, block, vec2(corner) + 0.5);
    end_block();
    if (end < tile.z) {
        exchange_carry(tile.y, block, true);
        return;
    }
    if (LAYER != LAYER_NUMBERS && block_is_finished())
        close_block();
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        uvec2 position = corner + sample_in_block(i);
        if (cluster() == 0 && is_in_layer(position))
            store_sample(encode_sample(i), position);
    }
}
