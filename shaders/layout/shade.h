#ifndef LAYOUT_SHADE_H
#define LAYOUT_SHADE_H

#include "shaders/layout/display.h"
#include "shaders/layout/ground.h"
#include "shaders/layout/lens.h"
#include "shaders/layout/lighting.h"

/* A workgroup's pixels. The fewer lanes a device has, the more of them each invocation takes. */
#define SHADE_TILE_WIDTH 32
#define SHADE_TILE_HEIGHT 16
/* With several samples a pixel, whose shadow look-ups would use up lavapipe's budget of loop
 * passes. */
#define SHADE_LOW_TILE_HEIGHT 4
#define SHADE_SUBGROUPS 8

/* Bits of the pass's variant, above the FEATURE_* bits. */
#define SHADE_SURFACE 128   /* the layer is LAYER_SURFACE */
#define SHADE_BACKDROP 256  /* a map or the ground shows behind the scene */
#define SHADE_GENERAL 512   /* else 8 bits, one sample, Reinhard, and of surfaces MODE_COMBINED */
#define SHADE_ANY_LENS 1024 /* else a pinhole */
#define SHADE_VARIANTS 2048

#define OUTPUT_RGBA8 0
#define OUTPUT_RGBA16 1
#define OUTPUT_FLOAT4 2
#define OUTPUT_FLOAT1 3

struct shade_args {
    GPU_PTR(Words4) layer;
    GPU_PTR(Floats) depths; /* of LAYER_SURFACE */
    GPU_PTR(Words) pixels;
    GPU_STRUCT(lighting) lighting;
    GPU_STRUCT(ground) ground; /* its opacity is negative where it is not shown */
    GPU_STRUCT(display) display;
    GPU_MAT3 ray_from_pixel;         /* takes (x, y, 1) to the point at view depth 1 */
    GPU_STRUCT(camera_model) camera; /* in its place, with SHADE_ANY_LENS */
    uint32_t width;
    uint32_t height;
    uint32_t samples;
    uint32_t output_kind; /* OUTPUT_* */
    float nearest_depth;  /* shown as white */
    float depth_range;    /* this much farther is half as bright */
    uint32_t sample_count;
    uint32_t tile_height;
    uint32_t first_tile_row; /* of this dispatch */
    uint32_t normal_space;   /* NORMAL_SPACE_* */
    uint32_t padding;
};
GPU_SIZE(shade_args, 24 + sizeof(struct lighting) + 160 + sizeof(struct camera_model))

#endif
