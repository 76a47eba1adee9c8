// Reads one splat out of a chunk's planes.
#ifndef LIB_SPLAT
#define LIB_SPLAT

#include "shaders/layout/scene.h"

ARRAY_VIEW(Chunks, chunk, 8);

struct Shape {
    mat3 rotation; // its columns are the splat's axes
    vec3 scale;
    float opacity;
};

uint plane_word(Words planes, uint plane, uint splat)
{
    return planes.at[plane * CHUNK_SPLATS + splat];
}

vec3 splat_position(Words planes, uint splat)
{
    return uintBitsToFloat(uvec3(plane_word(planes, PLANE_POSITION, splat),
                                 plane_word(planes, PLANE_POSITION + 1, splat),
                                 plane_word(planes, PLANE_POSITION + 2, splat)));
}

Shape splat_shape(Words planes, uint splat)
{
    ivec2 pairs = ivec2(plane_word(planes, PLANE_ROTATION, splat), plane_word(planes, PLANE_ROTATION + 1, splat));
    vec4 q = vec4(pairs << 16 >> 16, pairs >> 16).xzyw;
    uint first = plane_word(planes, PLANE_SCALE, splat);
    uint second = plane_word(planes, PLANE_SCALE + 1, splat);
    float w = q.x, x = q.y, y = q.z, z = q.w;
    float two = 2.0 / dot(q, q);
    vec3 codes = vec3(first & 0xffff, first >> 16, second & 0xffff);
    return Shape(mat3(1.0 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y),
                      two * (x * y - w * z), 1.0 - two * (x * x + z * z), two * (y * z + w * x),
                      two * (x * z + w * y), two * (y * z - w * x), 1.0 - two * (x * x + y * y)),
                 exp2(codes * (1.0 / LOG16_STEPS) + LOG16_FLOOR), unpackUnorm2x16(second).y);
}

// The peak of a Gaussian that has the same integral as -log(1 - alpha). That is the dilogarithm of
// the opacity, and this is within 6% of it.
float optical_depth(float opacity)
{
    return opacity * (1.0 + 0.55 * opacity * opacity);
}

#endif
