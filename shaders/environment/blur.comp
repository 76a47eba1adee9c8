#version 460
#extension GL_GOOGLE_include_directive : require
// Makes one level from the one before it or, in variant 1, from the equirectangular source.
#include "shaders/lib/prelude.glsl"

#include "shaders/lib/env_images.glsl"

layout(local_size_x = ENV_GROUP_SIZE) in;
PASS_ARGS(env_filter_args);

vec3 source(vec3 direction)
{
    if (VARIANT == 0)
        return env_interpolate(args.texels, args.from, env_square(direction));
    vec2 blend;
    uvec4 at = equirectangular_texels(direction, uvec2(2 * args.height, args.height), blend);
    Floats4 texels = args.equirectangular;
    return args.gain * mix(mix(texels.at[at.x].rgb, texels.at[at.y].rgb, blend.x),
                           mix(texels.at[at.z].rgb, texels.at[at.w].rgb, blend.x), blend.y);
}

// Half the weight at the centre and half on a ring at two deviations match a Gaussian's moments up
// to the fourth. That is enough, as the source is already as smooth as the blur that is added.
void main()
{
    const uint taps = 8;
    uint index = gl_GlobalInvocationID.x;
    if (index >= args.to.side * args.to.side)
        return;
    vec3 axis = env_texel_direction(args.to, index);
    vec3 east = abs(axis.y) > 0.999999 ? vec3(1.0, 0.0, 0.0) : normalize(vec3(axis.z, 0.0, -axis.x));
    vec3 north = cross(axis, east);
    float drop = 2.0 * args.variance * (1.0 - 0.5 * args.variance);
    float radius = sqrt(drop * (2.0 - drop));
    vec3 ring = vec3(0.0);
    [[unroll]] for (uint i = 0; i < taps; i++) {
        float angle = 2.0 * PI * float(i) / float(taps);
        ring += source((1.0 - drop) * axis + radius * (cos(angle) * east + sin(angle) * north));
    }
    args.texels.at[args.to.first + index] = env_pack(0.5 * (source(axis) + ring / float(taps)));
}
