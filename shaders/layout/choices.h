/* The values of word parameters that shaders act on. */
#ifndef LAYOUT_CHOICES_H
#define LAYOUT_CHOICES_H

#define MODE_COMBINED 0
#define MODE_DIFFUSE 1
#define MODE_SPECULAR 2
#define MODE_NORMALS 3
#define MODE_BASE_COLOR 4
#define MODE_CAPTURED 5
#define MODE_DEPTH 6
#define MODE_ALPHA 7
#define MODE_ROUGHNESS 8
#define MODE_METALLIC 9
#define MODE_SHADOW 10
#define MODE_OCCLUSION 11
#define MODE_INDIRECT 12

#define TONEMAP_REINHARD 0
#define TONEMAP_NEUTRAL 1
#define TONEMAP_AGX 2
#define TONEMAP_ACES 3
#define TONEMAP_NONE 4

#define BACKGROUND_TRANSPARENT 0
#define BACKGROUND_ENV 1
#define BACKGROUND_SLATE 2
#define BACKGROUND_COLOR 3

#define LIGHT_DIRECTIONAL 0
#define LIGHT_POINT 1
#define LIGHT_SPOT 2
#define LIGHT_AREA 3

#endif
