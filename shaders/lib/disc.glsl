#ifndef LIB_DISC
#define LIB_DISC

#include "shaders/lib/octahedral.glsl"

// A surfel, or the plane of a cell.
struct Disc {
    vec3 centre;
    vec3 normal;
};

uvec2 pack_disc(Disc disc)
{
    uvec3 steps = uvec3(clamp(disc.centre * POSITION_STEPS, 0.0, 65535.0));
    return uvec2(steps.x | steps.y << 16,
                 steps.z | packSnorm4x8(vec4(0.0, 0.0, octahedral_from_direction(disc.normal))));
}

Disc unpack_disc(uvec2 words)
{
    return Disc((vec3(words.x & 0xffff, words.x >> 16, words.y & 0xffff) + 0.5) / POSITION_STEPS,
                direction_from_octahedral(unpackSnorm4x8(words.y).zw));
}

#endif
