/* What a capture tells of its light: samples of its surface, and pairs of them that are probably of
 * one paint. The true light is the one that leaves the most pairs alike. */
#pragma once

#include <stdbool.h>

#include "renderer/base/geometry.h"
#include "shaders/layout/captured_build.h"

enum { SKY_LOBES = 64, PARTNERS = 8, NEAR_PARTNERS = 4 /* which come first */ };

struct evidence {
    uint32_t count;
    struct beams beams;
    struct light_sample samples[LIGHT_SAMPLES];
    uint16_t slots[LIGHT_SAMPLES]; /* where each came from */
    uint16_t partners[LIGHT_SAMPLES][PARTNERS];
    float squared_spacing;
    float log_colors[LIGHT_SAMPLES][3];
    float transfer[LIGHT_SAMPLES][SKY_LOBES]; /* the light on each, from a radiance of 1 in each */
};

static inline float sample_cosine(const struct light_sample *sample, const float axis[3])
{
    return sample->normal[0] * axis[0] + sample->normal[1] * axis[1] + sample->normal[2] * axis[2];
}

/* Under a flatter light a surface is too dim to show a shadow. */
static inline bool sample_faces(const struct light_sample *sample, struct v3 light)
{
    return sample_cosine(sample, (float[3]){light.x, light.y, light.z}) > 0.15F;
}

/* The share of a beam's rays that escape. */
static inline float sample_openness(const struct light_sample *sample, unsigned beam)
{
    static const float shares[16] = {1,     0.75F, 0.75F, 0.5F,  0.75F, 0.5F,  0.5F,  0.25F,
                                     0.75F, 0.5F,  0.5F,  0.25F, 0.5F,  0.25F, 0.25F, 0};
    return shares[sample->masks[beam / GROUP_BEAMS] >> beam % GROUP_BEAMS * BEAM_RAYS & 15];
}

/* The sky is a sum of overlapping lobes, spread evenly over the sphere. Gives each
 * lobe's part in the radiance along a direction. The parts add up to 1. */
void sky_lobe_parts(struct v3 direction, float parts[SKY_LOBES]);

void evidence_gather(const struct light_sample slots[LIGHT_SAMPLES], const struct beams *beams,
                     struct evidence *evidence);

/* Chooses a sample's near partners among the eligible samples, or among all if that is NULL. */
void evidence_pair_near(struct evidence *evidence, uint32_t i, const bool *eligible);
