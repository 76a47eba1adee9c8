#version 460
#extension GL_GOOGLE_include_directive : require
// Empties four texels of a shadow map.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/light.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(shadow_args);

void main()
{
    if (gl_GlobalInvocationID.x < args.count)
        Words4(args.map.depths).at[args.first + gl_GlobalInvocationID.x] = uvec4(SHADOW_UNREACHED);
}
