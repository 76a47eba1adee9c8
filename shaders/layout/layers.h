/* What the rasteriser leaves for shading: one value a sample, by rows from the top. */
#ifndef LAYOUT_LAYERS_H
#define LAYOUT_LAYERS_H

/* vec4: colour times coverage, then coverage. Display-encoded as the trainer blended it. */
#define LAYER_CAPTURED 0
/* The same in linear light, each splat shaded at its centre. */
#define LAYER_SHADED 1
/* The G-buffer, divided by coverage. First a uvec4 for each sample: half base r, g | half base b,
 * unorm16 coverage | world normal (octahedral, snorm16 x 2) | unorm16 roughness, metallic.
 * Then a float for each: view depth, 0 where nothing is drawn. Then another: the depth of the
 * splat that takes transmittance below FRONT_LEVEL, or where none does, the first again. */
#define LAYER_SURFACE 2
#define FRONT_LEVEL 0.7
/* vec4: the depths at which transmittance first falls below each of four levels. */
#define LAYER_SHADOW 3

#endif
