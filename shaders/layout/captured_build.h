/* The making of shaders/layout/captured_light.h. The GPU picks samples of the surface, the host
 * fits a light to them, and the GPU works that light out for every patch. */
#ifndef LAYOUT_CAPTURED_BUILD_H
#define LAYOUT_CAPTURED_BUILD_H

#include "shaders/layout/captured_light.h"
#include "shaders/layout/transport.h"

#define LIGHT_SAMPLES 4096
#define SUN_TRIALS 25 /* directions that are traced at once, a bit each */

/* Variants of `samples`. Each slot goes to the patch with the highest ticket. */
#define SAMPLES_DRAW 0
#define SAMPLES_WRITE 1

struct light_sample {
    uint32_t ticket; /* 0 if the slot is empty */
    GPU_VEC3 origin, normal;
    GPU_VEC3 color, bounce;
    uint32_t masks[BEAM_GROUPS];
    float lift; /* from the origin to where rays may start */
};
GPU_SIZE(light_sample, 56 + 4 * BEAM_GROUPS)

#ifdef VULKAN
ARRAY_VIEW(LightSamples, light_sample, 4);
#endif

struct captured_build_args {
    GPU_STRUCT(transport) transport;
    GPU_STRUCT(captured_light) light;
    GPU_PTR(Words) colors;         /* of each patch, as it is seen */
    GPU_PTR(Words) cluster_colors; /* likewise */
    GPU_PTR(LightSamples) samples;
    GPU_PTR(Words) sunlit;      /* for each sample, the trials that reach it */
    GPU_PTR(Words2) unsmoothed; /* the bounced light and the shares of `light.patches` */
    GPU_PTR(Floats4) unspread;  /* base colours times their weights, and the weights */
    GPU_PTR(Floats4) spread;
    GPU_VEC3 up;
    uint32_t first, count;
    float sun_deviation;
    GPU_VEC3 trials[SUN_TRIALS];
    GPU_VEC2 sky_along[BEAMS]; /* the sky's radiance along each beam's axis, and against it */
    GPU_STRUCT(beams) beams;
};

#endif
