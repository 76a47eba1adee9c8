#include "renderer/capture/evidence.h"

#include <cglm/cglm.h>
#include <pthread.h>

#include "renderer/base/hash.h"
#include "renderer/base/srgb.h"

enum { FAR_CANDIDATES = 6 };

#define LOBE_SHARPNESS 24.0
/* As a share of the mean colour. It keeps the noise of black from counting. */
#define BLACK_LEVEL 0.03F
/* Partners cost 1 for each of these: a change of hue as a log ratio, which allows for the blue of a
 * shadow; a distance, in spacings between samples; and a turn, as one less its cosine. */
#define HUE_STEP 0.6F
#define GAP_STEP 7.0F
#define TURN_STEP 0.1F

static struct v3 lobe_axes[SKY_LOBES];

static void list_lobe_axes(void)
{
    for (unsigned k = 0; k < SKY_LOBES; k++)
        lobe_axes[k] = v3_on_sphere(k, SKY_LOBES);
}

void sky_lobe_parts(struct v3 direction, float parts[SKY_LOBES])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_lobe_axes);
    float total = 0;
    for (unsigned k = 0; k < SKY_LOBES; k++) {
        parts[k] = expf((float)(LOBE_SHARPNESS * (v3_dot(lobe_axes[k], direction) - 1)));
        total += parts[k];
    }
    for (unsigned k = 0; k < SKY_LOBES; k++)
        parts[k] /= total;
}

static void add_scaled(float *restrict sum, const float *restrict parts, float weight)
{
    for (unsigned k = 0; k < SKY_LOBES; k++)
        sum[k] += weight * parts[k];
}

static void find_transfer(const struct beams *beams, struct evidence *evidence)
{
    float parts[BEAMS][2][SKY_LOBES];
    for (unsigned beam = 0; beam < BEAMS; beam++) {
        const float *axis = beams->axes[beam];
        sky_lobe_parts((struct v3){axis[0], axis[1], axis[2]}, parts[beam][0]);
        sky_lobe_parts((struct v3){-axis[0], -axis[1], -axis[2]}, parts[beam][1]);
    }
    for (uint32_t i = 0; i < evidence->count; i++) {
        struct light_sample *sample = &evidence->samples[i];
        memset(evidence->transfer[i], 0, sizeof evidence->transfer[i]);
        for (unsigned beam = 0; beam < BEAMS; beam++) {
            float open = sample_openness(sample, beam),
                  cosine = sample_cosine(sample, beams->axes[beam]);
            add_scaled(evidence->transfer[i], parts[beam][cosine < 0],
                       open * fabsf(cosine) * 2 / BEAMS);
        }
    }
}

static void take_logs(struct evidence *evidence)
{
    float black = 1e-6F;
    for (uint32_t i = 0; i < evidence->count; i++)
        black += BLACK_LEVEL * luminance(evidence->samples[i].color) / (float)evidence->count;
    for (uint32_t i = 0; i < evidence->count; i++)
        for (int c = 0; c < 3; c++)
            evidence->log_colors[i][c] = logf(evidence->samples[i].color[c] + black);
}

static float squared_hue_steps(const struct evidence *evidence, uint32_t i, uint32_t j)
{
    const float *a = evidence->log_colors[i], *b = evidence->log_colors[j];
    float red = a[0] - a[1] - b[0] + b[1], blue = a[2] - a[1] - b[2] + b[1];
    return (red * red + blue * blue) / (HUE_STEP * HUE_STEP);
}

static float squared_gap(struct evidence *evidence, uint32_t i, uint32_t j)
{
    return glm_vec3_distance2(evidence->samples[i].origin, evidence->samples[j].origin);
}

/* The geometric mean of the squared distance to the nearest other sample. */
static float squared_spacing(struct evidence *evidence)
{
    float sum = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < evidence->count; i += 32, count++) {
        float least = 1e12F;
        for (uint32_t j = 0; j < evidence->count; j++)
            least = j == i ? least : glm_min(least, squared_gap(evidence, i, j));
        sum += logf(least + 1);
    }
    return expf(sum / fmaxf(count, 1));
}

void evidence_pair_near(struct evidence *evidence, uint32_t i, const bool *eligible)
{
    uint16_t *partners = evidence->partners[i];
    float costs[NEAR_PARTNERS];
    for (int k = 0; k < NEAR_PARTNERS; k++) {
        costs[k] = INFINITY;
        partners[k] = i;
    }
    for (uint32_t j = 0; j < evidence->count; j++) {
        float cost =
            squared_gap(evidence, i, j) / (GAP_STEP * GAP_STEP * evidence->squared_spacing);
        if (cost >= costs[NEAR_PARTNERS - 1] || j == i || (eligible && !eligible[j]))
            continue;
        /* Chance spreads the partners, so that some lie across the edge of a shadow. */
        cost +=
            squared_hue_steps(evidence, i, j) +
            (1 - sample_cosine(&evidence->samples[i], evidence->samples[j].normal)) / TURN_STEP +
            (float)(hash_word(i, (uint64_t)j << 32) % 1024) / 256;
        for (int k = NEAR_PARTNERS - 1; k >= 0 && cost < costs[k]; k--) {
            if (k + 1 < NEAR_PARTNERS) {
                costs[k + 1] = costs[k];
                partners[k + 1] = partners[k];
            }
            costs[k] = cost;
            partners[k] = j;
        }
    }
}

static uint16_t choose_far(const struct evidence *evidence, uint32_t i, uint64_t *chance)
{
    uint32_t best = i;
    float least = INFINITY;
    for (int k = 0; k < FAR_CANDIDATES; k++) {
        *chance = hash_word(*chance, k);
        uint32_t j = (*chance >> 32) % evidence->count;
        float cost = squared_hue_steps(evidence, i, j);
        best = cost < least ? j : best;
        least = fminf(cost, least);
    }
    return best;
}

void evidence_gather(const struct light_sample slots[LIGHT_SAMPLES], const struct beams *beams,
                     struct evidence *evidence)
{
    evidence->count = 0;
    evidence->beams = *beams;
    for (uint32_t slot = 0; slot < LIGHT_SAMPLES; slot++)
        if (slots[slot].ticket != 0) {
            evidence->slots[evidence->count] = slot;
            evidence->samples[evidence->count++] = slots[slot];
        }
    find_transfer(beams, evidence);
    take_logs(evidence);
    evidence->squared_spacing = squared_spacing(evidence);
    uint64_t chance = 0;
    for (uint32_t i = 0; i < evidence->count; i++) {
        evidence_pair_near(evidence, i, NULL);
        for (int k = NEAR_PARTNERS; k < PARTNERS; k++)
            evidence->partners[i][k] = choose_far(evidence, i, &chance);
    }
}
