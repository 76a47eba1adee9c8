#include "renderer/capture/light_fit.h"

#include "renderer/base/numbers.h"
#include "renderer/capture/descent.h"

enum { LEAST_SAMPLES = 200, DESCENT_STEPS = 70 };

/* A sun's shadows must be this sure, and it must give this share of the light. */
#define LEAST_SIGNIFICANCE 10
#define LEAST_SUN_SHARE 0.1
/* Against the light on the well-lit parts. A stronger one reaches little of the scene, and with no
 * sharp and doubly sure shadow to show, it is likelier to be those parts' paint. */
#define STRONGEST_DOUBTFUL_SUN 2
/* Of a pair across a shadow's edge, and of one far apart, which is often of two paints. */
#define EDGE_WEIGHT 6
#define FAR_WEIGHT 0.25F
/* Errors of shape flatten any fit, as noise in a regressor does. These give some contrast back. */
#define FILL_GAIN 0.55F
#define SUN_GAIN 1.1F

float fitted_sky_along(const struct fitted_light *light, struct v3 direction)
{
    float parts[SKY_LOBES], sum = 0;
    sky_lobe_parts(direction, parts);
    for (unsigned k = 0; k < SKY_LOBES; k++)
        sum += parts[k] * light->sky[k];
    return sum;
}

static void start_model(struct light_model *model, float sky, float fill)
{
    *model = (struct light_model){0};
    for (unsigned k = 0; k < SKY_LOBES; k++)
        model->logs[LOG_SKY + k] = logf(sky);
    model->logs[LOG_FILL] = logf(fill);
    for (uint32_t i = 0; i < LIGHT_SAMPLES; i++)
        for (int k = 0; k < PARTNERS; k++)
            model->pair_weights[i][k] = k < NEAR_PARTNERS ? 1 : FAR_WEIGHT;
}

static void describe_sky(const struct light_model *model, struct fitted_light *light)
{
    for (unsigned k = 0; k < SKY_LOBES; k++)
        light->sky[k] = expf(model->logs[LOG_SKY + k]);
    light->fill = FILL_GAIN * expf(model->logs[LOG_FILL]);
    for (int c = 0; c < 3; c++)
        light->tint[c] = expf(model->logs[LOG_TINT + c]);
}

enum side { SIDE_UNSURE, SIDE_SHADED, SIDE_LIT };

/* A lone shaded sample among lit ones lies under a stray splat, and is taken to be lit. */
static enum side side_of(const struct evidence *evidence, const struct sun_match *sun, uint32_t i,
                         float *seen)
{
    float around = 0;
    for (int k = 0; k < NEAR_PARTNERS; k++)
        around += sun->seen[evidence->partners[i][k]] / NEAR_PARTNERS;
    *seen = around > 0.9F ? fmaxf(sun->seen[i], around) : sun->seen[i];
    if (!sample_faces(&evidence->samples[i], sun->direction))
        return SIDE_UNSURE;
    return fmaxf(sun->seen[i], around) < 0.3F   ? SIDE_SHADED
           : fminf(sun->seen[i], around) > 0.9F ? SIDE_LIT
                                                : SIDE_UNSURE;
}

/* Errors of shape make any sun look worse than it is, and would leave it too weak. Pairs that lie
 * well inside and well outside a shadow tell its true strength. */
static void shine_sun(struct evidence *evidence, const struct sun_match *sun,
                      struct light_model *model)
{
    const float way[3] = {sun->direction.x, sun->direction.y, sun->direction.z};
    bool is_shaded[LIGHT_SAMPLES], is_lit[LIGHT_SAMPLES];
    for (uint32_t i = 0; i < evidence->count; i++) {
        enum side side = side_of(evidence, sun, i, &model->sunlit[i]);
        model->sunlit[i] *= fmaxf(sample_cosine(&evidence->samples[i], way), 0);
        is_shaded[i] = side == SIDE_SHADED;
        is_lit[i] = side == SIDE_LIT;
    }
    for (uint32_t i = 0; i < evidence->count; i++) {
        if (is_shaded[i])
            evidence_pair_near(evidence, i, is_lit);
        for (int k = 0; k < NEAR_PARTNERS; k++) {
            uint32_t j = evidence->partners[i][k];
            bool straddles = fabsf(sun->seen[i] - sun->seen[j]) > 0.05F;
            model->pair_weights[i][k] = is_shaded[i] ? EDGE_WEIGHT : straddles ? 0 : 1;
        }
    }
}

static bool fit_with_sun(struct evidence *evidence, const struct sun_match *sun,
                         struct fitted_light *light)
{
    struct light_model model;
    start_model(&model, 0.35F, 0.1F);
    shine_sun(evidence, sun, &model);
    model_descend(evidence, &model, DESCENT_STEPS);
    double share = model_sun_share(evidence, &model);
    float strength =
        expf((model.logs[LOG_SUN] + model.logs[LOG_SUN + 1] + model.logs[LOG_SUN + 2]) / 3);
    bool is_doubtful = sun->is_wide || sun->significance < 2 * LEAST_SIGNIFICANCE;
    if (share < LEAST_SUN_SHARE || (is_doubtful && strength > STRONGEST_DOUBTFUL_SUN))
        return false;
    *light = (struct fitted_light){.has_sun = true,
                                   .sun_direction = sun->direction,
                                   .sun_deviation = sun->deviation,
                                   .sun_share = share};
    describe_sky(&model, light);
    for (int c = 0; c < 3; c++)
        light->sun[c] = SUN_GAIN * expf(model.logs[LOG_SUN + c]);
    return true;
}

bool light_fit(struct evidence *evidence, sun_tracer *trace, void *context,
               struct fitted_light *light, struct error *err)
{
    bool has_evidence = evidence->count >= LEAST_SAMPLES;
    struct sun_match sun = {0};
    if (has_evidence && !sun_search(evidence, trace, context, &sun, err))
        return false;
    if (sun.significance >= LEAST_SIGNIFICANCE && fit_with_sun(evidence, &sun, light))
        return true;
    struct light_model model;
    start_model(&model, 0.7F, 0.3F);
    model_descend(evidence, &model, has_evidence ? DESCENT_STEPS : 0);
    *light = (struct fitted_light){0};
    describe_sky(&model, light);
    return true;
}
