#version 460
#extension GL_GOOGLE_include_directive : require
// Adds a run of points to the bricks, the voxels, or the sums of surfels and cells.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/lib/display.glsl"
#include "shaders/lib/harmonics.glsl"
#include "shaders/lib/material.glsl"
#include "shaders/transport/caster.glsl"

void add(Words sums, uint at, float value)
{
    atomicAdd(sums.at[at], uint(int(round(value * SUM_UNIT))));
}

void add(Words sums, uint at, vec3 value)
{
    [[unroll]] for (uint i = 0; i < 3; i++)
        add(sums, at + i, value[i]);
}

void add_plane(Words sums, uint at, vec3 offset, vec3 normal, float share)
{
    add(sums, at + SUM_POSITION, share * offset);
    add(sums, at + SUM_TENSOR, share * normal * normal);
    add(sums, at + SUM_TENSOR + 3, share * normal * normal.yzx);
}

float finish[SHEEN_HARMONICS];

uint load_finish(Caster c, Material material)
{
    uint count = min((args.casters.sh_degree + 1) * (args.casters.sh_degree + 1) - 1, SHEEN_HARMONICS);
    [[unroll]] for (uint k = 0; k < SHEEN_HARMONICS; k++)
        finish[k] = k < count ? clamp(harmonic_brightness(c.planes, c.index, k), -4.0, 4.0) : 0.0;
    if (args.casters.material_plane == 0 && TRANSPORT.has_owners == 0)
        return count;
    finish[0] = material.roughness;
    finish[1] = material.metallic;
    finish[2] = material.specular;
    finish[SUM_OF_OBJECTS - SUM_FINISH] = float(args.casters.owner != 0);
    return TRANSPORT.has_owners != 0 ? 4 : 2;
}

void add_to_sums(vec3 place, float weight, uint number, vec3 normal, float blur, vec3 color, uint finishes)
{
    ivec3 voxel = ivec3(floor(place));
    uvec4 brick = load4(TRANSPORT.bricks, number);
    uint bit = voxel_in_brick(voxel), surfel = surfel_in(brick, bit), cell = cell_in(brick.w, bit / 8);
    if (surfel != NOWHERE)
        add_plane(args.surfel_sums, surfel * SURFEL_SUMS, place - vec3(voxel), normal,
                  weight / float(args.weights.at[64 * number + bit]));
    if (cell == NOWHERE)
        return;
    uint pair = 16 * number + bit / 8 * 2, at = cell * CELL_SUMS;
    float share = weight / dot(vec4(Words4(args.weights).at[pair]) + vec4(Words4(args.weights).at[pair + 1]), vec4(1.0));
    add_plane(args.cell_sums, at, place - vec3(voxel & -2), normal, share);
    add(args.cell_sums, at + SUM_NORMAL, share * normal);
    add(args.cell_sums, at + SUM_COLOR, share * min(color, 1.0));
    add(args.cell_sums, at + SUM_BLUR, share * min(blur / BLUR_LIMIT, 1.0));
    [[unroll]] for (uint k = 0; k < SHEEN_HARMONICS; k++)
        if (k < finishes)
            add(args.cell_sums, at + SUM_FINISH + k, share * finish[k]);
    if (args.casters.owner != 0)
        atomicMax(args.cell_sums.at[at + SUM_OWNER], uint(weight) << 8 | args.casters.owner);
}

void main()
{
    if (!has_item())
        return;
    uvec2 run = args.runs.at[item()];
    Caster c = load_caster(run.x, args.spacing);
    vec3 normal;
    float blur;
    Material material;
    uint finishes;
    if (VARIANT == DEPOSIT_SUMS) {
        normal = caster_normal(c, run.x);
        blur = length(vec3(normal * c.axes, c.thickness));
        material = splat_material(c.planes, c.index, args.casters.material_plane, args.casters.linear_color != 0);
        if (uint64_t(args.casters.estimated_materials) != 0)
            material = with_estimate(material, load2(args.casters.estimated_materials, run.x), args.casters.delight);
        finishes = load_finish(c, material);
    }
    for (uint point = run.y; point < min(run.y + RUN_POINTS, c.lattice.x * c.lattice.y); point++) {
        uint weight;
        vec3 place = caster_point(c, point, weight);
        ivec3 voxel = ivec3(floor(clamp(place, -1.0, 1e4)));
        if (weight == 0 || !is_in_grid(voxel))
            continue;
        if (VARIANT == DEPOSIT_BRICKS) {
            atomicAdd(TRANSPORT.grid.at[grid_index(voxel >> 2)], weight);
            continue;
        }
        uint number = brick_number(voxel);
        if (number != NOWHERE && VARIANT == DEPOSIT_VOXELS)
            atomicAdd(args.weights.at[64 * number + voxel_in_brick(voxel)], weight);
        else if (number != NOWHERE)
            add_to_sums(place, float(weight), number, normal, blur, material.base_color, finishes);
    }
}
