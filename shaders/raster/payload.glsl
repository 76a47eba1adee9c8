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
// In the scene's units, at a depth.
#define sample_width(depth) ((args.view.lens.kind == LENS_ORTHOGRAPHIC ? 1.0 : (depth)) / args.view.focal.x)

struct Extras {
    vec3 normal;
    float depth;
    vec2 slope;    // of the depth, along the screen's axes
    vec4 material; // roughness, metallic, and with objects specular and their share
};

uint pack_material(vec4 material)
{
    return STAGED ? packUnorm4x8(material) : packUnorm2x16(material.xy);
}

void store_extras(uint id, Extras e)
{
    vec2 slope = e.slope / (1.0 + abs(e.slope));
    args.extras.at[id] = uvec4(packSnorm2x16(e.normal.xy),
                               packSnorm2x16(vec2(e.normal.z, 0.0)) | packSnorm4x8(vec4(0.0, 0.0, slope)),
                               floatBitsToUint(e.depth), pack_material(e.material));
}

Extras load_extras(uint id)
{
    uvec4 words = args.extras.at[id];
    vec2 slope = unpackSnorm4x8(words.y).zw;
    return Extras(vec3(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y).x),
                  uintBitsToFloat(words.z), slope / max(1.0 - abs(slope), 0.02),
                  STAGED ? unpackUnorm4x8(words.w) : vec4(unpackUnorm2x16(words.w), 0.0, 0.0));
}
