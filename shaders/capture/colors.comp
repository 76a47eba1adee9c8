#version 460
#extension GL_GOOGLE_include_directive : require
// The colour that a patch shows: that of the uppermost layer there, since training leaves the
// layers under it any colour at all.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

void main()
{
    if (!has_item())
        return;
    Patch p = load_patch(item());
    uint cell = cell_at(ivec3(floor(patch_origin(p) - depth_of_surface(p) * p.normal)));
    args.colors.at[item()] = rgbe_encode(cell_color(cell == NOWHERE ? cell_of(item()) : cell));
}
