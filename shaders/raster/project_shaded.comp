#version 460
#extension GL_GOOGLE_include_directive : require
// Projects splats and lights each. A shader of its own, or every variant would be as slow to compile.

#include "shaders/lib/prelude.glsl"

#define layer_color(surface) shade_surface(surface)
#include "shaders/raster/project.glsl"
