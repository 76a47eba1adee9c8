#version 460
#extension GL_GOOGLE_include_directive : require
// Averages each cell's cloud with its neighbours', so that each round it takes in more of the
// scene. Variant 1 starts from the cells' boxes.
#include "shaders/lib/prelude.glsl"

#include "shaders/lib/splat.glsl"

#include "shaders/layout/normals.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(normals_args);

#include "shaders/lib/item.glsl"
#include "shaders/normals/spread.glsl"

cloud cloud_of(uint cell)
{
    if (VARIANT == 0)
        return args.clouds.at[cell];
    cell_box box = args.tree.at[args.leaf_count + cell];
    return cloud(0.5 * box.low + 0.5 * box.high, NO_SPREAD);
}

void main()
{
    if (!has_item())
        return;
    uint cell = item();
    vec3 origin = cloud_of(cell).centre, offsets = vec3(0.0);
    spread sum = NO_SPREAD, mean = NO_SPREAD;
    uint count = 0;
    for (; count < CELL_NEIGHBOURS; count++) {
        uint other = args.neighbours.at[cell * CELL_NEIGHBOURS + count];
        if (other == NO_CELL)
            break;
        cloud theirs = cloud_of(in_bounds(other, args.cell_count));
        vec3 offset = clamp(theirs.centre - origin, -1e17, 1e17);
        offsets += offset;
        add_spread(sum, theirs.shape, 1.0);
        add_outer(sum, offset, 1.0);
    }
    add_spread(mean, sum, 1.0 / float(count));
    add_outer(mean, offsets / float(count), -1.0);
    args.wider_clouds.at[cell] = cloud(origin + offsets / float(count), mean);
}
