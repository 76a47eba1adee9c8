#version 460
#extension GL_GOOGLE_include_directive : require
// On a CPU device, where blending nothing would run all of blending's code, a workgroup fills one
// empty tile.

#include "shaders/lib/prelude.glsl"

#define ARGS blend_args
#include "shaders/raster/common.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/display.glsl"
#include "shaders/raster/ellipse.glsl"
#include "shaders/raster/record.glsl"
#include "shaders/raster/payload.glsl"
#include "shaders/raster/surfel.glsl"

#include "shaders/raster/accumulate.glsl"
#include "shaders/raster/output.glsl"

void main()
{
    const uint SIDE = 4 * BLOCK_SIDE;
    send_report();
    uvec4 tile = args.tiles.at[args.first + gl_WorkGroupID.x];
    uvec2 corner = tile_corner(unpack_tile(tile.x));
    begin_block();
    Sample empty = encode_sample(0);
    [[dont_unroll]] for (uint i = gl_LocalInvocationIndex; tile.z == 0 && i < SIDE * SIDE; i += gl_WorkGroupSize.x) {
        uvec2 position = corner + uvec2(i % SIDE, i / SIDE);
        if (is_in_layer(position))
            store_sample(empty, position);
    }
}
