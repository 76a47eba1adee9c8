#version 460
#extension GL_GOOGLE_include_directive : require
// Where the depth maps overrule the splats' shapes all round, the surface is a thick fuzz, and its
// depths are rough too. If it lies in a flat cloud, that plane is the better guess.
#include "shaders/lib/prelude.glsl"

#include "shaders/normals/neighbourhood.glsl"
#include "shaders/normals/spread.glsl"

const float WIDENING = 32.0;

// Gives the mean of the normals that are like the splat's own, and the mean correction.
vec4 means_round(vec3 centre, RoughNormal own)
{
    vec3 normals = 1e-10 * own.normal;
    vec2 corrections = vec2(0.0, 1e-20);
    for (uint part = 0; part < CELL_NEIGHBOURS * CELL_PARTS; part++) {
        uint cell = neighbour(part / CELL_PARTS);
        if (cell == NO_CELL)
            break;
        vec3 other;
        float opacity = load(cell, part % CELL_PARTS, other).opacity;
        RoughNormal held = load_rough_normal(splat_in(cell, part % CELL_PARTS));
        for (uint i = 0; i < WIDTH; i++) {
            float weight = subgroupShuffle(opacity, i) * kernel(subgroupShuffle(other, i) - centre, own.sharpness / WIDENING);
            vec3 normal = subgroupShuffle(held.normal, i);
            float cosine = dot(normal, own.normal);
            normals += weight * cosine * cosine * cosine * abs(cosine) * normal;
            corrections += weight * vec2(subgroupShuffle(held.correction, i), 1.0);
        }
    }
    return vec4(normalize(normals), corrections.x / corrections.y);
}

void main()
{
    uint home = enter_cell(), splat = splat_in(home, gl_WorkGroupID.x);
    vec3 centre;
    load(home, gl_WorkGroupID.x, centre);
    RoughNormal own = load_rough_normal(splat);
    mat3 thin = thinness(args.clouds.at[home].shape, CLOUD_DOUBT);
    vec3 plane = largest_axis(thin), normal = own.normal;
    float flatness = smoothstep(0.4, 0.6, dot(plane, thin * plane) / (thin[0].x + thin[1].y + thin[2].z));
    if (has_cloud() && flatness > 0.0) {
        vec4 means = means_round(centre, own);
        float cosine = dot(plane, means.xyz);
        float share = flatness * smoothstep(0.35, 0.65, means.w) * smoothstep(0.7, 0.85, abs(cosine));
        normal = normalize(mix(normal, sign(cosine) * plane, share));
    }
    if (gl_SubgroupInvocationID < WIDTH)
        args.normals.at[splat] = pack_estimated_normal(normal, own.overhang);
}
