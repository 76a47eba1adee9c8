#version 460
#extension GL_GOOGLE_include_directive : require
// Projects splats for any layer but LAYER_SHADED.

#include "shaders/lib/prelude.glsl"

#define layer_color(surface) (surface).base_color
#include "shaders/raster/project.glsl"
