#version 460
#extension GL_GOOGLE_include_directive : require
// Turns the sums of one corner of a brick into its cell and its surfels.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/lib/largest_axis.glsl"

float mean_at(Words sums, uint at)
{
    return float(int(sums.at[at])) / SUM_UNIT;
}

vec3 means_at(Words sums, uint at)
{
    return vec3(mean_at(sums, at), mean_at(sums, at + 1), mean_at(sums, at + 2));
}

Disc disc_from(Words sums, uint at, ivec3 corner, float side)
{
    vec3 d = means_at(sums, at + SUM_TENSOR) + 1e-4, a = means_at(sums, at + SUM_TENSOR + 3);
    return Disc(vec3(corner) + clamp(means_at(sums, at + SUM_POSITION), 0.01, side - 0.01),
                largest_axis(mat3(d.x, a.x, a.z, a.x, d.y, a.y, a.z, a.y, d.z)));
}

uint pack_finish(vec4 finish, uint owner)
{
    if (TRANSPORT.has_owners != 0)
        return packUnorm4x8(vec4(finish.xyz, 0.0)) | owner << 24;
    return args.casters.material_plane != 0 ? packUnorm2x16(finish.xy) : packSnorm4x8(finish / SHEEN_LIMIT);
}

void main()
{
    if (!has_item())
        return;
    uint number = item() / 8, corner = item() % 8, place = args.brick_places.at[number];
    uvec4 brick = load4(TRANSPORT.bricks, number);
    ivec3 first = BRICK_SIDE * (ivec3(place, place >> 10, place >> 20) & 1023) + 2 * corner_place(corner);
    uint cell = cell_in(brick.w, corner);
    if (cell == NOWHERE)
        return;

    uint at = cell * CELL_SUMS;
    Disc plane = disc_from(args.cell_sums, at, first, 2.0);
    // Outer sides come first, so that the patches of a subgroup tend to have like work.
    if (dot(plane.normal, means_at(args.cell_sums, at + SUM_NORMAL)) < 0.0)
        plane.normal = -plane.normal;
    vec4 finish = vec4(means_at(args.cell_sums, at + SUM_FINISH), mean_at(args.cell_sums, at + SUM_FINISH + 3));
    vec4 rest = vec4(means_at(args.cell_sums, at + SUM_FINISH + 4), mean_at(args.cell_sums, at + SUM_FINISH + 7));
    uvec3 root = uvec3(sqrt(clamp(means_at(args.cell_sums, at + SUM_COLOR), 0.0, 1.0)) * 1023.0 + 0.5);
    // The blur waits in the place of the lifts, which are found from it.
    TRANSPORT.cells.at[cell] = uvec4(pack_disc(plane), packUnorm4x8(vec4(mean_at(args.cell_sums, at + SUM_BLUR))),
                                     packSnorm4x8(rest / SHEEN_LIMIT));
    uint owner = TRANSPORT.has_owners != 0 && finish.w > 0.5 ? args.cell_sums.at[at + SUM_OWNER] & 0xff : 0;
    TRANSPORT.materials.at[cell] = uvec2(root.r | root.g << 10 | root.b << 20, pack_finish(finish, owner));

    for (uint voxel = 0; voxel < 8; voxel++) {
        uint surfel = surfel_in(brick, 8 * corner + voxel);
        if (surfel == NOWHERE)
            continue;
        uvec2 words = pack_disc(disc_from(args.surfel_sums, surfel * SURFEL_SUMS, first + corner_place(voxel), 1.0));
        if (TRANSPORT.has_owners != 0)
            words.x = words.x & ~1u | uint(owner != 0);
        TRANSPORT.surfels.at[surfel] = words;
    }
}
