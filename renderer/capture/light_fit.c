#include "renderer/capture/light_fit.h"

#include "renderer/base/numbers.h"
#include "renderer/capture/descent.h"

enum { LEAST_SAMPLES = 200, DESCENT_STEPS = 70 };

/* A sun's shadows must be this sure, and it must give this share of the light. */
#define LEAST_SIGNIFICANCE 10
#define LEAST_SUN_SHARE 0.1
#define EDGE_WEIGHT 15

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
            model->pair_weights[i][k] = 1;
}

static void describe_sky(const struct light_model *model, struct fitted_light *light)
{
    for (unsigned k = 0; k < SKY_LOBES; k++)
        light->sky[k] = expf(model->logs[LOG_SKY + k]);
    light->fill = expf(model->logs[LOG_FILL]);
    for (int c = 0; c < 3; c++)
        light->tint[c] = expf(model->logs[LOG_TINT + c]);
}

/* Errors of shape make any sun look worse than it is, and would leave it too weak. Neighbours that
 * lie wholly on either side of a shadow's edge tell its true strength. */
static void weigh_pairs(const struct evidence *evidence, const struct sun_match *sun,
                        struct light_model *model)
{
    for (uint32_t i = 0; i < evidence->count; i++)
        for (int k = 0; k < NEAR_PARTNERS; k++) {
            uint32_t j = evidence->partners[i][k];
            float step = fabsf(sun->seen[i] - sun->seen[j]);
            bool both_face_it = sample_faces(&evidence->samples[i], sun->direction) &&
                                sample_faces(&evidence->samples[j], sun->direction);
            if (both_face_it && step > 0.9F)
                model->pair_weights[i][k] = EDGE_WEIGHT;
            else if (step > 0.05F)
                model->pair_weights[i][k] = 0.2F;
        }
}

static bool fit_with_sun(const struct evidence *evidence, const struct sun_match *sun,
                         struct fitted_light *light)
{
    struct light_model model;
    start_model(&model, 0.35F, 0.1F);
    const float way[3] = {sun->direction.x, sun->direction.y, sun->direction.z};
    for (uint32_t i = 0; i < evidence->count; i++)
        model.sunlit[i] = sun->seen[i] * fmaxf(sample_cosine(&evidence->samples[i], way), 0);
    weigh_pairs(evidence, sun, &model);
    model_descend(evidence, &model, DESCENT_STEPS);
    double share = model_sun_share(evidence, &model);
    if (share < LEAST_SUN_SHARE)
        return false;
    *light = (struct fitted_light){.has_sun = true,
                                   .sun_direction = sun->direction,
                                   .sun_deviation = sun->deviation,
                                   .sun_share = share};
    describe_sky(&model, light);
    for (int c = 0; c < 3; c++)
        light->sun[c] = expf(model.logs[LOG_SUN + c]);
    return true;
}

bool light_fit(const struct evidence *evidence, sun_tracer *trace, void *context,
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
