#version 460
#extension GL_GOOGLE_include_directive : require
// Along one axis, gives each brick of the grid the nearest stored one. Three passes make that the
// nearest in the largest of the three coordinates. The first also notes where each stored brick is.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

void main()
{
    if (!has_item())
        return;
    ivec3 brick = place_in_box(item(), grid_bricks());
    ivec3 way = ivec3(equal(uvec3(args.axis), uvec3(0, 1, 2)));
    uint best = args.other_grid.at[item()];
    if (args.axis == 0 && (best & 0xff) == 0)
        args.brick_places.at[best >> 8] = brick.x | brick.y << 10 | brick.z << 20;
    for (uint gap = 1; gap < (best & 0xff); gap++) {
        [[unroll]] for (int sense = -1; sense <= 1; sense += 2) {
            uint other = args.other_grid.at[grid_index(brick + sense * int(gap) * way)];
            uint distance = max(other & 0xff, gap);
            best = distance < (best & 0xff) ? other & ~0xffu | distance : best;
        }
    }
    TRANSPORT.grid.at[item()] = best;
}
