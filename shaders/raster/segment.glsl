// A segment of a tile's list that one workgroup puts in order. A key is depth:32, id:32.

const uint THREADS = gl_WorkGroupSize.x;

struct Segment {
    uint tile;
    uint first, count;
    uint in_spare; // which copy of the entries holds its keys
};

Segment segment_from(uvec4 words)
{
    return Segment(words.x, words.y, words.z, words.w);
}

Pairs keys_of(Segment s)
{
    return s.in_spare != 0 ? args.spare_entries : args.entries;
}

// Keys are binned by depth, or by id where all depths are equal.
struct KeyRange {
    bool by_id;
    uint least;
    float bins_per_step;
};

shared uint key_bounds[4]; // least id and depth, then the greatest

// A barrier must come between this and key_range().
void reset_key_bounds(uint thread)
{
    if (thread < 4)
        key_bounds[thread] = thread < 2 ? ~0u : 0;
}

// Takes each thread's least and greatest id and depth, and holds a barrier.
KeyRange key_range(uvec2 low, uvec2 high, uint bins)
{
    low = subgroupMin(low);
    high = subgroupMax(high);
    if (subgroupElect()) {
        atomicMin(key_bounds[0], low.x);
        atomicMin(key_bounds[1], low.y);
        atomicMax(key_bounds[2], high.x);
        atomicMax(key_bounds[3], high.y);
    }
    barrier();
    bool by_id = key_bounds[1] == key_bounds[3];
    uint least = key_bounds[by_id ? 0 : 1], greatest = key_bounds[by_id ? 2 : 3];
    return KeyRange(by_id, least, (bins - 0.01) / max(float(greatest - least), 1.0));
}

// The bin, and how far into it. Never falls as the key rises.
float key_position(KeyRange range, uvec2 key)
{
    precise float position = float((range.by_id ? key.x : key.y) - range.least) * range.bins_per_step;
    return position;
}

// Each thread has `share` neighbouring counts in shared memory, and runs `body` for each with its
// `bin`, and the `start` and `end` of that. Holds a barrier, and needs one before.
#define FOR_EACH_BIN(counts, share, body)                                          \
    {                                                                              \
        uint sizes[share], sum = 0, total;                                         \
        [[unroll]] for (uint i = 0; i < (share); i++)                              \
            sum += sizes[i] = counts[thread_index() * (share) + i];                \
        uint end = workgroup_sum_before(sum, total);                               \
        [[unroll]] for (uint i = 0; i < (share); i++) {                            \
            uint bin = thread_index() * (share) + i, start = end;                  \
            end += sizes[i];                                                       \
            body;                                                                  \
        }                                                                          \
    }
