// Prefix sums over a workgroup. Include it after the workgroup's size is declared.
#ifndef LIB_SCAN
#define LIB_SCAN

const uint SUBGROUPS = gl_WorkGroupSize.x / LANES;

shared uint subgroup_totals[SUBGROUPS];

// Counts through the workgroup subgroup by subgroup, which gl_LocalInvocationIndex need not do.
uint thread_index()
{
    return gl_SubgroupID * LANES + gl_SubgroupInvocationID;
}

// NVIDIA's subgroupInclusiveAdd allows for inactive lanes, at three times the cost.
uint subgroup_sum_through(uint value)
{
    [[unroll]] for (uint stride = 1; stride < LANES; stride *= 2) {
        uint other = subgroupShuffleUp(value, stride);
        value += gl_SubgroupInvocationID >= stride ? other : 0;
    }
    return value;
}

// The sum over all threads of lower index. Holds one barrier, and needs another between two calls.
uint workgroup_sum_before(uint value, out uint total)
{
    uint through = subgroup_sum_through(value);
    if (gl_SubgroupInvocationID == LANES - 1)
        subgroup_totals[gl_SubgroupID] = through;
    barrier();
    uint before = 0, all = 0;
    [[unroll]] for (uint first = 0; first < SUBGROUPS; first += LANES) {
        uint subgroup = first + gl_SubgroupInvocationID;
        uint part = subgroup < SUBGROUPS ? subgroup_totals[subgroup] : 0;
        before += subgroup < gl_SubgroupID ? part : 0;
        all += part;
    }
    total = subgroupAdd(all);
    return subgroupAdd(before) + through - value;
}

#endif
