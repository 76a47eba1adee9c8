#version 460
#extension GL_GOOGLE_include_directive : require
// The fitted sky and the bounced light on a patch, and how exposed it is in the place of its colour.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

void main()
{
    if (!has_item())
        return;
    Outlook outlook = outlook_of(load_patch(item()));
    args.unsmoothed.at[item()] = uvec4(rgbe_encode(outlook.bounce), 0, packHalf2x16(vec2(outlook.sky_share, 0.0)), 0);
}
