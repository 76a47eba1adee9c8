// For passes in which a workgroup takes one item of a list that was counted on the GPU.

uint own_item()
{
    return args.first + gl_WorkGroupID.y * GROUPS_ROW + gl_WorkGroupID.x;
}

// Whether this workgroup only fills up the last row of a folded dispatch.
#define IS_PAST(count) (gl_WorkGroupID.y > 0 && own_item() >= (count))

// The item as an index that is safe to load with even then.
uint own_item_of(uint count)
{
    return ON_CPU ? in_bounds(own_item(), count) : own_item();
}
