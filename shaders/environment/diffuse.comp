#version 460
#extension GL_GOOGLE_include_directive : require
// The cosine-weighted mean of a small level round each direction.
#include "shaders/lib/prelude.glsl"

#include "shaders/lib/env_images.glsl"

layout(local_size_x = ENV_GROUP_SIZE) in;
PASS_ARGS(env_filter_args);

// Up to a factor. A texel on an edge has its twin on the other half of that edge.
float solid_angle(uvec2 place, vec3 direction)
{
    vec2 share = mix(vec2(1.0), vec2(0.5), equal(place % (args.from.side - 1), uvec2(0)));
    float reach = abs(direction.x) + abs(direction.y) + abs(direction.z);
    return share.x * share.y * reach * reach * reach;
}

void main()
{
    uint index = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID;
    uint side = args.from.side;
    vec3 normal = env_texel_direction(args.to, index);
    vec4 sum = vec4(0.0);
    for (uint first = 0; first < side * side; first += LANES) {
        uint source = min(first + lane, side * side - 1);
        vec3 direction = env_texel_direction(args.from, source);
        float weight = solid_angle(uvec2(source % side, source / side), direction);
        direction *= source == first + lane ? weight : 0.0;
        vec3 radiance = env_texel(args.texels, args.from.first + source);
        for (uint i = 0; i < LANES; i++)
            sum += max(dot(normal, subgroupShuffle(direction, i)), 0.0) * vec4(subgroupShuffle(radiance, i), 1.0);
    }
    if (index < args.to.side * args.to.side)
        args.texels.at[args.to.first + index] = env_pack(sum.rgb / sum.a);
}
