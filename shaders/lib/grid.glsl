// Finds things in the grid of shaders/layout/transport.h. Define TRANSPORT as that struct first.
#ifndef LIB_GRID
#define LIB_GRID

#include "shaders/lib/disc.glsl"

const uint NOWHERE = ~0u;

ivec3 grid_bricks()
{
    return ivec3(TRANSPORT.size[0], TRANSPORT.size[1], TRANSPORT.size[2]);
}

bool is_in_grid(ivec3 voxel)
{
    return all(lessThan(uvec3(voxel), uvec3(BRICK_SIDE * grid_bricks())));
}

uint grid_index(ivec3 brick)
{
    uvec3 inside = clamp(brick, ivec3(0), grid_bricks() - 1);
    return (inside.z * TRANSPORT.size[1] + inside.y) * TRANSPORT.size[0] + inside.x;
}

// The number of the stored brick that holds a voxel, or NOWHERE.
uint brick_number(ivec3 voxel)
{
    uint word = TRANSPORT.grid.at[grid_index(voxel >> 2)];
    return (word & 0xff) == 0 && is_in_grid(voxel) ? word >> 8 : NOWHERE;
}

// All zeros where nothing is stored.
uvec4 brick_at(ivec3 voxel)
{
    uint number = brick_number(voxel);
    uvec4 brick = load4(TRANSPORT.bricks, number == NOWHERE ? 0 : number);
    return number == NOWHERE ? uvec4(0) : brick;
}

uint corner_number(ivec3 place)
{
    return place.x & 1 | (place.y & 1) << 1 | (place.z & 1) << 2;
}

ivec3 corner_place(uint number)
{
    return ivec3(number, number >> 1, number >> 2) & 1;
}

uint voxel_in_brick(ivec3 voxel)
{
    return corner_number(voxel >> 1) << 3 | corner_number(voxel);
}

uint surfel_in(uvec4 brick, uint voxel)
{
    uint half_mask = voxel < 32 ? brick.x : brick.y, bit = 1u << (voxel & 31);
    uint before = bitCount(half_mask & bit - 1) + (voxel < 32 ? 0 : bitCount(brick.x));
    return (half_mask & bit) != 0 ? brick.z + before : NOWHERE;
}

// `cells` is a brick's last word.
uint cell_in(uint cells, uint corner)
{
    uint bit = 1u << corner;
    return (cells & bit) != 0 ? (cells >> 8) + bitCount(cells & bit - 1) : NOWHERE;
}

uint cell_at(ivec3 voxel)
{
    uint number = brick_number(voxel);
    uint cells = Words(TRANSPORT.bricks).at[number == NOWHERE ? 0 : 4 * number + 3];
    return cell_in(number == NOWHERE ? 0 : cells, corner_number(voxel >> 1));
}

struct Patch {
    uint number;
    vec3 centre;
    vec3 normal;
    float lift; // 0 if it is buried
    float openness;
};

uint patch_count()
{
    return 2 * TRANSPORT.cell_count;
}

Patch unpack_patch(uvec4 words, uint cell, uint side)
{
    Disc plane = unpack_disc(words.xy);
    return Patch(side * TRANSPORT.cell_count + cell, plane.centre, side == 0 ? plane.normal : -plane.normal,
                 float(words.z >> 8 * side & 0xff) / LIFT_STEPS, float(words.z >> 16 + 8 * side & 0xff) / 255.0);
}

uint cell_of(uint number)
{
    return min(number < TRANSPORT.cell_count ? number : number - TRANSPORT.cell_count, TRANSPORT.cell_count - 1);
}

Patch load_patch(uint number)
{
    uint cell = cell_of(number), side = number < TRANSPORT.cell_count ? 0 : 1;
    return unpack_patch(load4(TRANSPORT.cells, cell), cell, side);
}

// Both sides count as buried if the cell is NOWHERE.
uvec4 cell_words(uint cell)
{
    uvec4 words = load4(TRANSPORT.cells, cell == NOWHERE ? 0 : cell);
    words.z = cell == NOWHERE ? 0 : words.z;
    return words;
}

// The side of a cell that faces the given way, or where that is in doubt, the more open one.
// `margin` is by how much it won.
Patch patch_facing(uint cell, vec3 way, out float margin)
{
    uvec4 words = cell_words(cell);
    vec2 openness = unpackUnorm4x8(words.z).zw;
    float bias = 0.9 * (openness.x - openness.y) / (openness.x + openness.y + 0.02);
    float lead = dot(unpack_disc(words.xy).normal, way) + bias;
    margin = abs(lead);
    return unpack_patch(words, cell == NOWHERE ? 0 : cell, lead >= 0.0 ? 0 : 1);
}

Patch patch_facing(uint cell, vec3 way)
{
    float margin;
    return patch_facing(cell, way, margin);
}

vec3 cell_color(uint cell)
{
    uint word = load2(TRANSPORT.materials, cell).x;
    vec3 root = vec3(uvec3(word, word >> 10, word >> 20) & 1023) / 1023.0;
    return root * root;
}

vec3 patch_origin(Patch p)
{
    return p.centre + p.lift * p.normal;
}

// Raises a point clear of its own surface, `lift` away. It goes towards the light as far as is safe,
// since that moves no shadow.
vec3 raised_towards(vec3 position, vec3 normal, float lift, vec3 to_light)
{
    float cosine = max(dot(normal, to_light), 1e-3), along = min(0.85 / cosine, 2.5);
    return position + lift * (along * to_light + (1.0 - along * cosine) * normal);
}

struct Neighbour {
    uint number;
    float weight;
};

Neighbour neighbour_of(uint number, uint k)
{
    uint word = TRANSPORT.neighbours.at[k * patch_count() + number];
    return Neighbour(word & 0xffffff, float(word >> 24) / 255.0);
}

// Two unit vectors across a unit normal (Duff et al. 2017).
mat2x3 tangents_of(vec3 n)
{
    float s = n.z >= 0.0 ? 1.0 : -1.0, a = -1.0 / (s + n.z), b = n.x * n.y * a;
    return mat2x3(1.0 + s * n.x * n.x * a, s * b, -s * n.x, b, s + n.y * n.y * a, -n.y);
}

#endif
