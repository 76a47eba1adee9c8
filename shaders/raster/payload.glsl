// How what a splat adds to a layer travels from projection to blending.

// Three non-negative floats, each cut to its 8 bits of exponent and 13 of fraction.
uvec2 pack_color(vec3 color)
{
    uvec3 bits = (floatBitsToUint(clamp(color, 0.0, 1e30)) + 0x200 & 0x7fffffff) >> 10;
    return uvec2(bits.r << 11 | bits.b >> 10, bits.g << 11 | bits.b & 0x3ff);
}

vec3 unpack_color(uvec2 words)
{
    return uintBitsToFloat(uvec3(words >> 11, (words.x & 0x7ff) << 10 | words.y & 0x3ff) << 10);
}

// LAYER_SURFACE keeps the base colour in the record, and the rest here.
struct Extras {
    vec3 normal;
    float depth;
    vec2 material; // roughness, metallic
};

void store_extras(uint id, Extras e)
{
    args.extras.at[id] = uvec4(packSnorm2x16(e.normal.xy), packSnorm2x16(e.normal.zz),
                               floatBitsToUint(e.depth), packUnorm2x16(e.material));
}

Extras load_extras(uint id)
{
    uvec4 words = args.extras.at[id];
    return Extras(vec3(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y).x),
                  uintBitsToFloat(words.z), unpackUnorm2x16(words.w));
}

// What a capture is taken to be made of.
const vec2 ESTIMATED_MATERIAL = vec2(0.4, 0.0);

// LAYER_SHADOW: the depth of the centre, and its change from one sample to the next in x and y.
uvec2 pack_depth_plane(float depth, vec2 gradient)
{
    return uvec2(floatBitsToUint(depth),
                 packHalf2x16(clamp(gradient * args.view.focal.x, -6e4, 6e4)));
}

vec3 unpack_depth_plane(uvec2 words)
{
    return vec3(uintBitsToFloat(words.x), unpackHalf2x16(words.y) / args.view.focal.x);
}
