// Follows a ray through the grid to the first surfel.
#ifndef LIB_TRACE
#define LIB_TRACE

#include "shaders/lib/grid.glsl"

// Only a ray that skims a surface for half the grid takes more. It then counts as having escaped.
const uint TRACE_STEP_LIMIT = 512;

struct Hit {
    float distance;
    vec3 normal; // towards the ray's origin
    ivec3 voxel;
};

// Empty space is crossed a box at a time: a voxel, a cell, or all the bricks that are nearer than
// the nearest stored one.
bool trace(vec3 origin, vec3 direction, float reach, out Hit hit)
{
    vec3 ahead = step(0.0, direction);
    vec3 sense = 2.0 * ahead - 1.0;
    vec3 per_length = sense / max(abs(direction), 1e-9);
    vec3 size = vec3(BRICK_SIDE * grid_bricks());
    vec3 entries = ((1.0 - ahead) * size - origin) * per_length, exits = (ahead * size - origin) * per_length;
    float t = max(max(max(entries.x, entries.y), entries.z), 0.0);
    float end = min(min(min(exits.x, exits.y), exits.z) - 0.01, reach);
    vec3 nudged = origin + 2e-3 * sense; // past the face that was just crossed, despite rounding

    hit = Hit(0.0, vec3(0.0), ivec3(0));
    bool found = false;
    uint steps = 0, known_index = NOWHERE, word = 0;
    uvec2 opaque = uvec2(0);
    while (t < end && !found) {
        ivec3 voxel = ivec3(0);
        uint bit = 0;
        bool is_opaque = false;
        while (t < end && !is_opaque) {
            voxel = ivec3(nudged + t * direction);
            bit = voxel_in_brick(voxel);
            uint index = grid_index(voxel >> 2);
            if (index != known_index) {
                known_index = index;
                word = TRANSPORT.grid.at[index];
                opaque = uvec2(0);
                if ((word & 0xff) == 0)
                    opaque = load2(Words2(TRANSPORT.bricks), 2 * (word >> 8));
            }
            uint gap = word & 0xff, cell_bits = (bit < 32 ? opaque.x : opaque.y) >> (bit & 24) & 0xff;
            is_opaque = (cell_bits >> (bit & 7) & 1) != 0;
            int side = opaque == uvec2(0) ? BRICK_SIDE : cell_bits == 0 ? 2 : 1;
            float margin = float(BRICK_SIDE * (max(gap, 1) - 1));
            vec3 faces = (vec3(voxel & -side) + ahead * float(side) + sense * margin - origin) * per_length;
            t = ++steps < TRACE_STEP_LIMIT ? max(min(min(faces.x, faces.y), faces.z), t + 1e-3) : end;
        }

        if (is_opaque) {
            uint first_surfel = Words(TRANSPORT.bricks).at[4 * (word >> 8) + 2];
            Disc disc = unpack_disc(load2(TRANSPORT.surfels, surfel_in(uvec4(opaque, first_surfel, 0), bit)));
            float slope = dot(disc.normal, direction);
            float distance = dot(disc.normal, disc.centre - origin) / slope;
            vec3 miss = origin + distance * direction - disc.centre;
            found = distance > 0.0 && dot(miss, miss) < SURFEL_RADIUS * SURFEL_RADIUS;
            hit = Hit(distance, slope < 0.0 ? disc.normal : -disc.normal, voxel);
        }
    }
    return found;
}

#endif
