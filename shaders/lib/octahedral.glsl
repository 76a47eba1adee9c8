// Unit vectors in one word (Cigolle et al. 2014), folded about z.
#ifndef LIB_OCTAHEDRAL
#define LIB_OCTAHEDRAL

vec2 sign_not_zero(vec2 v)
{
    return mix(vec2(-1.0), vec2(1.0), greaterThanEqual(v, vec2(0.0)));
}

// To the square from -1 to 1. The direction need not be of unit length; zero gives +z.
vec2 octahedral_from_direction(vec3 d)
{
    vec2 square = d.xy / max(abs(d.x) + abs(d.y) + abs(d.z), 1e-30);
    return d.z >= 0.0 ? square : (1.0 - abs(square.yx)) * sign_not_zero(square);
}

vec3 direction_from_octahedral(vec2 square)
{
    float z = 1.0 - abs(square.x) - abs(square.y);
    return normalize(vec3(square - max(-z, 0.0) * sign_not_zero(square), z));
}

uint pack_direction(vec3 d)
{
    return packSnorm2x16(octahedral_from_direction(d));
}

vec3 unpack_direction(uint word)
{
    return direction_from_octahedral(unpackSnorm2x16(word));
}

#endif
