#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup sorts one stretch of a tile's list by depth, then id, and notes which blocks each
// splat reaches. A coarse histogram tells roughly where each key belongs, however depths cluster;
// keys are dealt into bins by that guess, and then ranked within their bin of a few.

#include "shaders/lib/prelude.glsl"

#include "shaders/raster/common.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/scan.glsl"
#include "shaders/raster/ellipse.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 8) coherent buffer Dealt { uint64_t at[]; };

const uint THREADS = gl_WorkGroupSize.x;
const uint COARSE_BINS = THREADS;
const uint LOG2_FINE_BINS = 12;
// A longer stretch is only cut into parts of about 2^LOG2_PART, for many workgroups to finish.
const uint LONG_STRETCH = 65536;
const uint LOG2_PART = 13;
// Loads in flight for each thread. It also divides what loops take from lavapipe's budget.
const uint UNROLL = ON_CPU && THREADS < 1024 ? 1 : 4;

shared uint key_bounds[4]; // least id and depth, then the greatest
shared uint coarse[COARSE_BINS + 1];
shared uint fine[(1 << LOG2_FINE_BINS) + 1]; // fine[bin + 1] belongs to `bin`

uint thread;
uvec2 tile;
uint first, count;

// The measure that keys are binned by: depth, or id where all depths are equal.
bool by_id;
uint least;
float coarse_per_step;
uint fine_shift;

#define FOR_EACH_KEY(source, body)                                  \
    for (uint next = thread; next < count; next += UNROLL * THREADS) { \
        uint64_t loaded[UNROLL];                                    \
        [[unroll]] for (uint u = 0; u < UNROLL; u++)                \
            if (next + u * THREADS < count)                         \
                loaded[u] = source.at[first + next + u * THREADS];  \
        [[unroll]] for (uint u = 0; u < UNROLL; u++) {              \
            uint index = next + u * THREADS;                        \
            uvec2 key = unpackUint2x32(loaded[u]);                  \
            if (index < count) {                                    \
                body;                                               \
            }                                                       \
        }                                                           \
    }

void measure_range()
{
    uvec2 low = uvec2(~0u), high = uvec2(0);
    FOR_EACH_KEY(args.entries, low = min(low, key); high = max(high, key));
    low = subgroupMin(low);
    high = subgroupMax(high);
    if (subgroupElect()) {
        atomicMin(key_bounds[0], low.x);
        atomicMin(key_bounds[1], low.y);
        atomicMax(key_bounds[2], high.x);
        atomicMax(key_bounds[3], high.y);
    }
    barrier();
    by_id = key_bounds[1] == key_bounds[3];
    least = key_bounds[by_id ? 0 : 1];
    // The greatest key falls at the very end of the last bin, so every round parts it from the least.
    coarse_per_step = (COARSE_BINS - 0.001) / max(float(key_bounds[by_id ? 2 : 3] - least), 1.0);
}

float coarse_position(uvec2 key)
{
    precise float position = float((by_id ? key.x : key.y) - least) * coarse_per_step;
    return position;
}

// Never falls as the key rises.
uint fine_bin(uvec2 key)
{
    float position = coarse_position(key);
    uint bin = uint(position);
    uint start = coarse[bin], size = coarse[bin + 1] - start;
    precise float within = (position - float(bin)) * float(size);
    return (start + min(uint(within), size - 1)) >> fine_shift;
}

void estimate_distribution()
{
    FOR_EACH_KEY(args.entries, atomicAdd(coarse[uint(coarse_position(key))], 1));
    barrier();
    uint total;
    coarse[thread] = workgroup_sum_before(coarse[thread], total);
    barrier();
}

// Leaves bin b from fine[b] to fine[b + 1].
void deal(Dealt dealt, uint bins)
{
    FOR_EACH_KEY(args.entries, atomicAdd(fine[fine_bin(key) + 1], 1));
    barrier();
    // An odd share keeps neighbouring threads on different banks of shared memory.
    uint share = (bins + THREADS - 1) / THREADS | 1;
    uint begin = thread * share + 1, end = min(begin + share, bins + 1);
    uint sum = 0, total;
    for (uint i = begin; i < end; i++)
        sum += fine[i];
    uint start = workgroup_sum_before(sum, total);
    for (uint i = begin; i < end; i++) {
        uint size = fine[i];
        fine[i] = start;
        start += size;
    }
    barrier();
    FOR_EACH_KEY(args.entries, dealt.at[first + atomicAdd(fine[fine_bin(key) + 1], 1)] = packUint2x32(key));
    groupMemoryBarrier();
    barrier();
}

void leave_for_next_round(uint start, uint size)
{
    uint slot = atomicAdd(args.control.it.sorts[args.round + 1].count, 1);
    args.next_stretches.at[slot] = uvec4(pack_tile(tile), start, size, 0);
    work_count work = work_for(slot + 1);
    atomicMax(args.control.it.sorts[args.round + 1].groups_x, work.groups_x);
    atomicMax(args.control.it.sorts[args.round + 1].groups_y, work.groups_y);
    atomicMax(args.control.it.sorts[args.round + 1].groups_z, work.groups_z);
}

void place(Dealt dealt, uvec2 key, uint index)
{
    uint bin = fine_bin(key);
    uint start = fine[bin], end = fine[bin + 1];
    if (end - start > SORT_BIN_LIMIT) {
        args.entries.at[first + index] = packUint2x32(key);
        if (index == start)
            leave_for_next_round(first + start, end - start);
        return;
    }
    Ellipse e = load_record(key.x).ellipse;
    uint rank = start;
    for (uint other = start; other < end; other += 2) {
        rank += dealt.at[first + other] < packUint2x32(key) ? 1 : 0;
        if (other + 1 < end)
            rank += dealt.at[first + other + 1] < packUint2x32(key) ? 1 : 0;
    }
    uint blocks = cells_reached(e, vec2(tile_corner(tile)), BLOCK_SIDE, 0.0, 4);
    args.entries.at[first + rank] = packUint2x32(uvec2(key.x, blocks));
}

void main()
{
    if (folded_group_index() >= args.control.it.sorts[args.round].count)
        return;
    uvec4 stretch = args.stretches.at[folded_group_index()];
    thread = thread_index();
    tile = unpack_tile(stretch.x);
    first = stretch.y;
    count = stretch.z;
    if (UNROLL == 1 && count > LONG_STRETCH / 8) { // later rounds have the threads for it
        if (thread == 0)
            leave_for_next_round(first, count);
        return;
    }

    fine_shift = max(findMSB(count - 1) + 1 - int(LOG2_FINE_BINS), count > LONG_STRETCH ? int(LOG2_PART) : 0);
    uint bins = ((count - 1) >> fine_shift) + 1;
    for (uint i = thread; i <= bins; i += THREADS)
        fine[i] = 0;
    coarse[thread] = 0;
    if (thread < 4)
        key_bounds[thread] = thread < 2 ? ~0u : 0;
    if (thread == 0)
        coarse[COARSE_BINS] = count;
    barrier();

    Dealt dealt = Dealt(args.spare_entries);
    measure_range();
    estimate_distribution();
    deal(dealt, bins);
    FOR_EACH_KEY(dealt, place(dealt, key, index));
}
