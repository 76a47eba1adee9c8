// For passes in which each splat looks at those of the cells round its own. A workgroup is one
// subgroup, and takes one part of a cell.

#include "shaders/lib/splat.glsl"

#include "shaders/layout/normals.h"
#include "shaders/lib/estimated_normal.glsl"

layout(local_size_x_id = 3) in;
PASS_ARGS(normals_args);

const uint WIDTH = LANES < CELL_SPLATS ? LANES : CELL_SPLATS;
const uint CELL_PARTS = CELL_SPLATS / WIDTH;

// Lengths are measured from the middle of the cell, in units of its size.
vec3 origin;
float per_unit;

// Sets those, and returns the workgroup's cell.
uint enter_cell()
{
    uint home = args.first + gl_WorkGroupID.y;
    cell_box box = args.tree.at[args.leaf_count + home];
    origin = 0.5 * box.low + 0.5 * box.high;
    per_unit = 1.0 / max(length(clamp(box.high - box.low, 0.0, 1e18)), 1e-18);
    return home;
}

uint neighbour(uint rank)
{
    return args.neighbours.at[(args.first + gl_WorkGroupID.y) * CELL_NEIGHBOURS + rank];
}

// Each lane takes one splat of a part of the cell.
uint splat_in(uint cell, uint part)
{
    return in_bounds(cell, args.cell_count) * CELL_SPLATS + part * WIDTH + gl_SubgroupInvocationID % WIDTH;
}

Shape load(uint cell, uint part, out vec3 centre)
{
    Words planes = args.chunks.at[in_bounds(cell, args.cell_count) / CHUNK_CELLS].planes;
    uint splat = splat_in(cell, part) % CHUNK_SPLATS;
    centre = clamp((splat_position(planes, splat) - origin) * per_unit, -1e6, 1e6);
    return splat_shape(planes, splat);
}

// Close to a Gaussian near its centre, with a tail that still reaches from a lone splat.
float kernel(vec3 offset, float sharpness)
{
    float falloff = 1.0 / (1.0 + 0.25 * sharpness * dot(offset, offset));
    return falloff * falloff * falloff * falloff;
}

const float CLOUD_DOUBT = 0.01;

// A few cells always lie in a plane, which tells nothing.
bool has_cloud()
{
    return neighbour(CELL_NEIGHBOURS - 1) != NO_CELL;
}

// What estimating leaves for flattening.
struct RoughNormal {
    vec3 normal;
    float overhang;
    float sharpness;  // of the kernel of its close neighbourhood
    float correction; // the sine of the angle by which the depth maps turned it
};

void store_rough_normal(uint splat, RoughNormal r)
{
    args.rough_normals.at[splat] = uvec2(pack_estimated_normal(r.normal, r.overhang), packHalf2x16(vec2(r.sharpness, r.correction)));
}

RoughNormal load_rough_normal(uint splat)
{
    uvec2 words = load2(args.rough_normals, splat);
    float overhang;
    vec3 normal = unpack_estimated_normal(words.x, overhang);
    return RoughNormal(normal, overhang, unpackHalf2x16(words.y).x, unpackHalf2x16(words.y).y);
}
