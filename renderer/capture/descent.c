#include "renderer/capture/descent.h"

#include <string.h>

#include "renderer/base/srgb.h"

/* Of a pair's log ratio. Beyond it the two are ever more likely to be of different paint. */
#define BRIGHTNESS_SCALE 0.2F
#define HUE_SCALE 0.1F
/* The weights of what is believed beforehand: the sky is even; the well-lit parts have a white
 * light of 1, so that they keep their colour; and no paint gives back more than it gets. */
#define EVEN_SKY_WEIGHT 0.01F
#define LEVEL_WEIGHT 0.05F
#define HIGH_LEVEL_WEIGHT 0.5F /* a brighter light than that would darken every colour */
#define WHITE_WEIGHT 3.0F
#define EXCESS_WEIGHT 10.0F
#define BRIGHTEST_PAINT 0.9F
#define LEAST_FILL 0.04F
#define STEP_SIZE 0.12F

enum { LANES = 8 };

/* The model at each sample, and how the loss changes with the log of its light. */
struct terms {
    float values[LOG_COUNT];
    float sky[LIGHT_SAMPLES]; /* with the fill */
    float light[LIGHT_SAMPLES][3];
    float log_albedos[LIGHT_SAMPLES][3];
    float slopes[LIGHT_SAMPLES][3];
};

/* Several sums, which the compiler may keep side by side. */
static float sky_on(const float transfer[SKY_LOBES], const float radiance[SKY_LOBES])
{
    float sums[LANES] = {0}, total = 0;
    for (unsigned k = 0; k < SKY_LOBES; k += LANES)
        for (unsigned lane = 0; lane < LANES; lane++)
            sums[lane] += transfer[k + lane] * radiance[k + lane];
    for (unsigned lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

static void shine(const struct evidence *evidence, const struct light_model *model,
                  struct terms *terms)
{
    float *values = terms->values;
    for (unsigned k = 0; k < LOG_COUNT; k++)
        values[k] = expf(model->logs[k]);
    for (uint32_t i = 0; i < evidence->count; i++) {
        terms->sky[i] = values[LOG_FILL] + sky_on(evidence->transfer[i], values + LOG_SKY);
        for (int c = 0; c < 3; c++) {
            terms->light[i][c] = values[LOG_TINT + c] * terms->sky[i] +
                                 values[LOG_SUN + c] * model->sunlit[i] +
                                 evidence->samples[i].bounce[c];
            terms->log_albedos[i][c] = evidence->log_colors[i][c] - logf(terms->light[i][c]);
            terms->slopes[i][c] = 0;
        }
    }
}

/* Each of these adds the slopes of one part of the loss. That of a pair is Cauchy's. */
static void compare_pairs(const struct evidence *evidence, uint32_t i,
                          const float weights[PARTNERS], struct terms *terms)
{
    const float per_brightness2 = 1 / (BRIGHTNESS_SCALE * BRIGHTNESS_SCALE);
    const float per_hue2 = 1 / (HUE_SCALE * HUE_SCALE);
    for (int k = 0; k < PARTNERS; k++) {
        uint32_t j = evidence->partners[i][k];
        float hue[3], mean = 0, spread = 1;
        for (int c = 0; c < 3; c++)
            mean += hue[c] = terms->log_albedos[i][c] - terms->log_albedos[j][c];
        mean /= 3;
        for (int c = 0; c < 3; c++) {
            hue[c] -= mean;
            spread += hue[c] * hue[c] * per_hue2;
        }
        spread += mean * mean * per_brightness2;
        float pull = 2 * weights[k] / (spread * PARTNERS);
        for (int c = 0; c < 3; c++) {
            float slope = pull * (hue[c] * per_hue2 + mean * (per_brightness2 / 3));
            terms->slopes[i][c] -= slope;
            terms->slopes[j][c] += slope;
        }
    }
}

static void limit_paint(uint32_t i, struct terms *terms)
{
    for (int c = 0; c < 3; c++) {
        float excess = terms->log_albedos[i][c] - logf(BRIGHTEST_PAINT);
        excess = excess > 0 ? excess : 0;
        terms->slopes[i][c] -= 2 * EXCESS_WEIGHT * excess / 3;
    }
}

/* The level of each channel is the root mean square of its light, in which bright parts lead. */
static void hold_level(uint32_t count, struct terms *terms)
{
    float squares[3] = {0}, levels[3], mean = 0;
    for (int c = 0; c < 3; c++) {
        for (uint32_t i = 0; i < count; i++)
            squares[c] += terms->light[i][c] * terms->light[i][c] / (float)count;
        levels[c] = 0.5F * logf(squares[c]);
        mean += levels[c] / 3;
    }
    float weight = mean > 0 ? HIGH_LEVEL_WEIGHT : LEVEL_WEIGHT;
    for (int c = 0; c < 3; c++) {
        float cast = levels[c] - mean, slope = 2 * (weight * mean / 3 + WHITE_WEIGHT * cast);
        for (uint32_t i = 0; i < count; i++)
            terms->slopes[i][c] += slope * terms->light[i][c] * terms->light[i][c] / squares[c];
    }
}

static void hold_sky_even(const float logs[SKY_LOBES], float gradient[SKY_LOBES])
{
    float mean = 0;
    for (unsigned k = 0; k < SKY_LOBES; k++)
        mean += logs[k] / SKY_LOBES;
    for (unsigned k = 0; k < SKY_LOBES; k++)
        gradient[k] += 2 * EVEN_SKY_WEIGHT * (logs[k] - mean) / SKY_LOBES;
}

static void find_gradient(const struct evidence *evidence, const struct light_model *model,
                          float gradient[restrict LOG_COUNT])
{
    struct terms terms;
    shine(evidence, model, &terms);
    for (uint32_t i = 0; i < evidence->count; i++) {
        compare_pairs(evidence, i, model->pair_weights[i], &terms);
        limit_paint(i, &terms);
    }
    hold_level(evidence->count, &terms);
    memset(gradient, 0, LOG_COUNT * sizeof *gradient);
    for (uint32_t i = 0; i < evidence->count; i++) {
        float sky_slope = 0;
        for (int c = 0; c < 3; c++) {
            float slope = terms.slopes[i][c] / terms.light[i][c];
            gradient[LOG_TINT + c] += slope * terms.sky[i];
            gradient[LOG_SUN + c] += slope * model->sunlit[i];
            sky_slope += slope * terms.values[LOG_TINT + c];
        }
        gradient[LOG_FILL] += sky_slope;
        for (unsigned k = 0; k < SKY_LOBES; k++)
            gradient[LOG_SKY + k] += sky_slope * evidence->transfer[i][k];
    }
    for (unsigned k = 0; k < LOG_COUNT; k++)
        gradient[k] *= terms.values[k] / (float)evidence->count;
    hold_sky_even(model->logs + LOG_SKY, gradient + LOG_SKY);
}

/* Adam (Kingma and Ba 2015), with steps that shrink to nothing. */
void model_descend(const struct evidence *evidence, struct light_model *model, unsigned steps)
{
    float means[LOG_COUNT] = {0}, squares[LOG_COUNT] = {0}, gradient[LOG_COUNT];
    for (unsigned step = 0; step < steps; step++) {
        find_gradient(evidence, model, gradient);
        float size = STEP_SIZE * fminf(2 * (float)(steps - step) / (float)steps, 1);
        float memory = fmaxf(1 / (float)(step + 1), 0.05F);
        for (unsigned k = 0; k < LOG_COUNT; k++) {
            means[k] += 0.3F * (gradient[k] - means[k]);
            squares[k] += memory * (gradient[k] * gradient[k] - squares[k]);
            model->logs[k] -= size * means[k] / (sqrtf(squares[k]) + 1e-6F);
        }
        /* The tint is a colour alone, and the sky holds the strength. */
        float *tint = model->logs + LOG_TINT, strength = (tint[0] + tint[1] + tint[2]) / 3;
        for (unsigned k = 0; k < LOG_SUN; k++)
            model->logs[k] += k < LOG_TINT ? strength : -strength;
        model->logs[LOG_FILL] = fmaxf(model->logs[LOG_FILL], logf(LEAST_FILL));
    }
}

float model_sun_share(const struct evidence *evidence, const struct light_model *model)
{
    struct terms terms;
    shine(evidence, model, &terms);
    float sun = 0, all = 0;
    for (uint32_t i = 0; i < evidence->count; i++) {
        sun += model->sunlit[i] * luminance(terms.values + LOG_SUN);
        all += luminance(terms.light[i]);
    }
    return sun / all;
}
