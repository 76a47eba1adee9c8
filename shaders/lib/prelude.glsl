// Included first by every shader, after `#extension GL_GOOGLE_include_directive : require`.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

// Declares `name` as the address of an array, read as `pointer.at[index]`.
#define ARRAY_VIEW(name, element, alignment) \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer name { element at[]; }

ARRAY_VIEW(Words, uint, 4);
ARRAY_VIEW(Words2, uvec2, 8);
ARRAY_VIEW(Words4, uvec4, 16);
ARRAY_VIEW(Floats, float, 4);
ARRAY_VIEW(Floats4, vec4, 16);
// Words read two to a component: a CPU device pays for each component, whatever its width.
ARRAY_VIEW(Pairs, uint64_t, 8);
ARRAY_VIEW(Quads, u64vec2, 16);

uvec4 unpack_quad(u64vec2 quad)
{
    return uvec4(unpackUint2x32(quad.x), unpackUint2x32(quad.y));
}

u64vec2 pack_quad(uvec4 words)
{
    return u64vec2(packUint2x32(words.xy), packUint2x32(words.zw));
}

uvec2 load2(Words2 array, uint index)
{
    return unpackUint2x32(Pairs(array).at[index]);
}

uvec4 load4(Words4 array, uint index)
{
    return unpack_quad(Quads(array).at[index]);
}

// Declares the dispatch's arguments as `args`.
#define PASS_ARGS(type) layout(set = 0, binding = 0, scalar) uniform Args { type args; }

// The lanes in a subgroup of this device, and the `variant` of the pass's description.
layout(constant_id = 0) const uint LANES = 32;
layout(constant_id = 1) const uint VARIANT = 0;
// A CPU device, where memory accesses and barriers are dear and both sides of a branch run.
layout(constant_id = 2) const bool ON_CPU = false;
// Constant 3 is the workgroup size that the pass's description asks for: `layout(local_size_x_id = 3) in`.

const float PI = 3.14159265358979;

// From Mesa 25.2, lavapipe runs a load whose address is the same in all lanes even where a branch,
// `break` or `return` has left no lane active. So a test does not guard such a load: this does.
uint in_bounds(uint index, uint count)
{
    return min(index, max(count, 1) - 1);
}
