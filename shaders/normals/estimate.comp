#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup is one subgroup, within one cell. A splat's normal is the direction in which it, its neighbours' shapes
// and their centres spread least.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/normals.h"
#include "shaders/lib/octahedral.glsl"

layout(local_size_x_id = 3) in;
PASS_ARGS(normals_args);

// The sum of kernel weights that a neighbourhood is sized to hold.
const float NEIGHBOUR_WEIGHT = 16.0;
// How much each kind of evidence counts, beside the neighbours' shapes.
const float CENTRES_SHARE = 1.0;
const float OWN_SHARE = 0.25;

// A symmetric matrix.
struct Spread {
    vec3 diagonal;
    vec3 across; // xy, yz, zx
};

void add_outer(inout Spread sum, vec3 v, float weight)
{
    sum.diagonal += weight * v * v;
    sum.across += weight * v * v.yzx;
}

void add_normalised(inout Spread sum, Spread part, float share)
{
    float weight = share / max(dot(part.diagonal, vec3(1.0)), 1e-30);
    sum.diagonal += weight * part.diagonal;
    sum.across += weight * part.across;
}

// The covariance, scaled to a trace of 1.
Spread spread_of(Shape shape)
{
    vec3 scale = shape.scale / max(max(shape.scale.x, shape.scale.y), shape.scale.z);
    Spread spread = Spread(vec3(0.0), vec3(0.0));
    [[unroll]] for (uint axis = 0; axis < 3; axis++)
        add_outer(spread, shape.rotation[axis], scale[axis] * scale[axis] / dot(scale, scale));
    return spread;
}

// The adjugate has the same axes with their order reversed, and squaring leaves only its largest.
vec3 thinnest_direction(Spread spread)
{
    vec3 d = spread.diagonal + 1e-4, a = spread.across;
    mat3 m = mat3(d.x, a.x, a.z, a.x, d.y, a.y, a.z, a.y, d.z);
    m = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    [[unroll]] for (uint i = 0; i < 6; i++) {
        m /= m[0].x + m[1].y + m[2].z;
        m *= m;
    }
    return m[0].x >= max(m[1].y, m[2].z) ? m[0] : m[1].y >= m[2].z ? m[1] : m[2];
}

const uint WIDTH = LANES < CELL_SPLATS ? LANES : CELL_SPLATS;
const uint CELL_PARTS = CELL_SPLATS / WIDTH;

// Lengths are measured from the middle of the cell, in units of its size.
vec3 origin;
float per_unit;

uint neighbour(uint rank)
{
    return args.neighbours.at[gl_WorkGroupID.y * CELL_NEIGHBOURS + rank];
}

// Each lane takes one splat of a part of the cell.
Shape load(uint cell, uint part, out vec3 centre)
{
    Words planes = args.chunks.at[cell / CHUNK_CELLS].planes;
    uint splat = cell % CHUNK_CELLS * CELL_SPLATS + part * WIDTH + gl_SubgroupInvocationID % WIDTH;
    centre = clamp((splat_position(planes, splat) - origin) * per_unit, -1e6, 1e6);
    return splat_shape(planes, splat);
}

// Close to a Gaussian near its centre, with a tail that still reaches from a lone splat.
float kernel(vec3 offset, float sharpness)
{
    float falloff = 1.0 / (1.0 + 0.25 * sharpness * dot(offset, offset));
    return falloff * falloff * falloff * falloff;
}

// On a surface, the weight under a kernel goes with its area.
float fit_sharpness(vec3 centre, float sharpness)
{
    float weight = 0.0;
    for (uint part = 0; part < CELL_NEIGHBOURS * CELL_PARTS; part++) {
        uint cell = neighbour(part / CELL_PARTS);
        if (cell == NO_CELL)
            break;
        vec3 other;
        load(cell, part % CELL_PARTS, other);
        for (uint i = 0; i < WIDTH; i++)
            weight += kernel(subgroupShuffle(other, i) - centre, sharpness);
    }
    return sharpness * weight / NEIGHBOUR_WEIGHT;
}

void main()
{
    uint home = args.first + gl_WorkGroupID.y;
    cell_box box = args.tree.at[args.leaf_count + home];
    origin = 0.5 * box.low + 0.5 * box.high;
    per_unit = 1.0 / max(length(clamp(box.high - box.low, 0.0, 1e18)), 1e-18);
    vec3 centre;
    Spread own = spread_of(load(home, gl_WorkGroupID.x, centre));
    float sharpness = fit_sharpness(centre, 16.0);

    Spread shapes = Spread(vec3(0.0), vec3(0.0)), scatter = shapes, sum = shapes;
    vec4 mean = vec4(0.0, 0.0, 0.0, 1e-30);
    for (uint part = 0; part < CELL_NEIGHBOURS * CELL_PARTS; part++) {
        uint cell = neighbour(part / CELL_PARTS);
        if (cell == NO_CELL)
            break;
        vec3 other;
        Shape shape = load(cell, part % CELL_PARTS, other);
        Spread spread = spread_of(shape);
        for (uint i = 0; i < WIDTH; i++) {
            vec3 offset = subgroupShuffle(other, i) - centre;
            float weight = subgroupShuffle(shape.opacity, i) * kernel(offset, sharpness);
            mean += weight * vec4(offset, 1.0);
            add_outer(scatter, offset, weight);
            shapes.diagonal += weight * subgroupShuffle(spread.diagonal, i);
            shapes.across += weight * subgroupShuffle(spread.across, i);
        }
    }
    add_outer(scatter, mean.xyz, -1.0 / mean.w);
    add_normalised(sum, shapes, 1.0);
    add_normalised(sum, scatter, CENTRES_SHARE);
    add_normalised(sum, own, OWN_SHARE);
    if (gl_SubgroupInvocationID < WIDTH)
        args.normals.at[home * CELL_SPLATS + gl_WorkGroupID.x * WIDTH + gl_SubgroupInvocationID] =
            pack_direction(thinnest_direction(sum));
}
