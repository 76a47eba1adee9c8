/* A scene on the GPU: chunks of splats that lie close together. A chunk's data is planes of one
 * word a splat, so that neighbouring lanes read neighbouring words: word = plane * CHUNK_SPLATS +
 * splat. The last chunk is filled up with copies of a real splat at opacity 0. Where two values
 * share a word, the first named is in the low bits. */
#ifndef LAYOUT_SCENE_H
#define LAYOUT_SCENE_H

#include "shaders/layout/shared.h"

#define CHUNK_SPLATS 256

#define PLANE_POSITION 0 /* 3 planes: float x, y, z, from the scene's origin */
#define PLANE_ROTATION 3 /* 2 planes: snorm16 w, x | y, z of a unit quaternion */
#define PLANE_SCALE 5    /* 2 planes: log16 x, y | log16 z, unorm16 opacity */
#define PLANE_COLOR 7    /* 2 planes: half r, g | half b, half range; rgb = 0.5 + SH_C0 dc */
/* A plane for each higher harmonic: the signed sum r + 2^11 g + 2^22 b of codes that reach `range`
 * at 1023, 1023 and 511. */
#define PLANE_HARMONICS 9
/* After those, where stored: one plane of normals (octahedral, snorm16 x 2), then three of
 * materials (half base r, g | half base b, 0 | unorm16 roughness, metallic). */
#define MATERIAL_PLANES 3

/* log16: a deviation is exp2(code / LOG16_STEPS + LOG16_FLOOR). */
#define LOG16_STEPS 1024.0
#define LOG16_FLOOR (-40.0)

struct chunk {
    GPU_PTR(Words) planes;
    GPU_VEC3 low; /* the box of the centres */
    GPU_VEC3 high;
    float largest_scale; /* no decoded deviation exceeds it */
    uint32_t count;      /* splats before the filling */
};
GPU_SIZE(chunk, 40)

#endif
