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
 * splat that takes transmittance below FRONT_LEVEL, or where none does, 0.
 * For shadows, a splat's depth follows its plane, and the second float is a packed DepthPair.
 * With objects, the last word is bytes: roughness, metallic, specular, and the objects' share.
 * `with_captured`, the base colours are the captured ones, and a LAYER_CAPTURED follows. */
#define LAYER_SURFACE 2
#define FRONT_LEVEL 0.5

/* vec4: three times the number of the scene that shows most, then 1; zeros where most is empty. */
#define LAYER_NUMBERS 3

/* The layers of light, which shaders/layout/light.h describes. */
#define LAYER_SHADOW 4
#define LAYER_SKY 5
#define LAYER_BOUNCE 6
#define LAYER_AMBIENT 7
#define LAYER_GROUND_RAYS 8
#define LAYER_GROUND_SKY 9
#define LAYER_MATTE 10

#endif
