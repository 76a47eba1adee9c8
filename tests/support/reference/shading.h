/* Colour: harmonics, the material and the lights. Colours are vectors of red, green and blue. */
#pragma once

#include "renderer/plan/frame.h"
#include "tests/support/cloud.h"

struct reference_surface {
    struct v3 base, normal;
    double roughness, metallic;
};

double reference_decode_srgb(double value);
double reference_encode_srgb(double value);

/* `way` is the unit vector from the eye to the splat, on the file's axes. */
struct v3 reference_harmonics(const struct splat *splat, unsigned degree, struct v3 way);

/* Radiance towards the eye under a white light of intensity 1: the BRDF times n.l. `mode` picks
 * the diffuse term, the specular one or both. */
struct v3 reference_reflect(const struct reference_surface *surface, struct v3 to_eye,
                            struct v3 to_light, int mode);

struct reference_incident {
    struct v3 to_light, irradiance;
    double distance;
};

/* What a light gives a point of the world, if it has no size and nothing is in the way. */
struct reference_incident reference_incident(const struct extra_light *light, struct v3 position);
struct extra_light reference_main_light(const struct frame *frame);

/* What the frame's mode shows of a surface at a point of the world, in linear light. */
struct v3 reference_shade(const struct reference_surface *surface, struct v3 position,
                          const struct frame *frame);

struct v3 reference_linear_color(struct srgb8 color);
