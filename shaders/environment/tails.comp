#version 460
#extension GL_GOOGLE_include_directive : require
// Makes one level from the blurs.
#include "shaders/lib/prelude.glsl"

#include "shaders/lib/env_images.glsl"

layout(local_size_x = ENV_GROUP_SIZE) in;
PASS_ARGS(env_tails_args);

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= args.to.side * args.to.side)
        return;
    vec2 square = vec2(index % args.to.side, index / args.to.side) / float(args.to.side - 1);
    vec3 sum = vec3(0.0);
    for (uint blur = args.blur; blur < (args.has_tail != 0 ? ENV_BLURS : args.blur + 1); blur++)
        sum += (args.has_tail != 0 ? tail_weight(args.blur, blur) : 1.0) * env_interpolate(args.blurs, args.from[blur], square);
    args.texels.at[args.to.first + index] = env_pack(sum);
}
