// Reads the images of an environment map. Directions are in the map's frame.
#ifndef LIB_ENV_IMAGES
#define LIB_ENV_IMAGES

#include "shaders/layout/environment.h"
#include "shaders/lib/octahedral.glsl"

vec2 env_square(vec3 direction)
{
    return 0.5 * octahedral_from_direction(direction.xzy) + 0.5;
}

vec3 env_texel_direction(env_level level, uint index)
{
    vec2 place = vec2(index % level.side, index / level.side);
    return direction_from_octahedral(place * (2.0 / float(level.side - 1)) - 1.0).xzy;
}

vec3 env_texel(Words2 texels, uint index)
{
    uvec2 words = load2(texels, index);
    return vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x);
}

uvec2 env_pack(vec3 radiance)
{
    return uvec2(packHalf2x16(radiance.rg), packHalf2x16(vec2(radiance.b, 0.0)));
}

vec3 env_interpolate(Words2 texels, env_level level, vec2 square)
{
    vec2 place = square * float(level.side - 1);
    uvec2 corner = min(uvec2(max(place, 0.0)), level.side - 2);
    vec2 blend = place - vec2(corner);
    uint above = level.first + corner.y * level.side + corner.x, below = above + level.side;
    return mix(mix(env_texel(texels, above), env_texel(texels, above + 1), blend.x),
               mix(env_texel(texels, below), env_texel(texels, below + 1), blend.x), blend.y);
}

// The share of a tailed kernel that the blurs up to `step` past its sharpest hold. Student's t is a
// sum of Gaussians whose inverse variances are spread exponentially.
float tail_share_through(int step)
{
    return step < 0 ? 0.0 : exp(-ENV_TAIL_SCALE * exp2(-0.5 - float(step)));
}

float tail_weight(uint sharpest, uint blur)
{
    int step = int(blur) - int(sharpest);
    return (blur == ENV_BLURS - 1 ? 1.0 : tail_share_through(step)) - tail_share_through(step - 1);
}

// The four texels of an equirectangular image round a direction, and how to blend them.
uvec4 equirectangular_texels(vec3 d, uvec2 size, out vec2 blend)
{
    float turn = d.xz == vec2(0.0) ? 0.0 : atan(d.x, -d.z);
    vec2 place = vec2(1.5 + turn / (2.0 * PI), atan(length(d.xz), d.y) / PI) * vec2(size) - 0.5;
    place.y = clamp(place.y, 0.0, float(size.y - 1));
    blend = fract(place);
    uvec2 columns = (uint(place.x) + uvec2(0, 1)) % size.x;
    uvec2 rows = min(uint(place.y) + uvec2(0, 1), size.y - 1);
    return rows.xxyy * size.x + columns.xyxy;
}

#endif
