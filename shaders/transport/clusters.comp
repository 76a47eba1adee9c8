#version 460
#extension GL_GOOGLE_include_directive : require
// Makes a cluster of the patches in a block of bricks that face most nearly along one of six ways.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

uint way_of(vec3 normal)
{
    vec3 size = abs(normal);
    uint axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    return 2 * axis + (dot(normal, vec3(equal(uvec3(axis), uvec3(0, 1, 2)))) < 0.0 ? 1 : 0);
}

// Counts the members, and once their number is known, enters them in the cluster.
uint visit(ivec3 first_brick, uint way, uint cluster, uint total)
{
    int side = 1 << args.cluster_shift;
    uint count = 0;
    for (int i = 0; i < side * side * side; i++) {
        uvec4 brick = brick_at(BRICK_SIDE * (first_brick + place_in_box(i, ivec3(side))));
        for (uint k = 0; k < bitCount(brick.w & 0xff); k++) {
            uint cell = (brick.w >> 8) + k;
            uvec4 words = load4(TRANSPORT.cells, cell);
            uint own_way = way_of(unpack_disc(words.xy).normal);
            Patch p = unpack_patch(words, cell, (own_way ^ way) & 1);
            if (own_way / 2 != way / 2 || p.lift == 0.0)
                continue;
            count++;
            if (total == 0)
                continue;
            TRANSPORT.patch_clusters.at[p.number] = cluster;
            for (uint slot = ((count - 1) * CLUSTER_MEMBERS + total / 2) / total;
                 slot < (count * CLUSTER_MEMBERS + total / 2) / total; slot++)
                TRANSPORT.members.at[cluster * CLUSTER_MEMBERS + slot] = p.number;
        }
    }
    return count;
}

void main()
{
    int side = 1 << args.cluster_shift;
    ivec3 first_brick = side * place_in_box(item() / 6, (grid_bricks() + side - 1) / side);
    uint gap = TRANSPORT.grid.at[grid_index(first_brick)] & 0xff, total = 0;
    if (has_item() && gap < side)
        total = visit(first_brick, item() % 6, 0, 0);
    uint cluster = 1 + take_numbers(COUNT_CLUSTERS, min(total, 1), NOWHERE);
    if (total > 0 && cluster <= CLUSTER_LIMIT)
        visit(first_brick, item() % 6, cluster, total);
}
