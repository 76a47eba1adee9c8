#include "renderer/capture/sun_search.h"

#include <stddef.h>

#include "renderer/base/numbers.h"

enum { TRIAL_SIDE = 5, GUESSES = 3 };
_Static_assert(SUN_TRIALS == (TRIAL_SIDE * TRIAL_SIDE), "the trials are a square");

#define DEGREE (M_PI / 180)
#define SUN_DEVIATION (0.53 * DEGREE / 4)
#define GUESS_SPACING (25 * DEGREE)

struct search {
    const struct evidence *evidence;
    sun_tracer *trace;
    void *context;
    /* Of each pair of neighbours. The second is that of an even sky's light. */
    float brightness_steps[LIGHT_SAMPLES][NEAR_PARTNERS], sky_steps[LIGHT_SAMPLES][NEAR_PARTNERS];
    float brightness_deviation, sky_squares;
    struct v3 trials[SUN_TRIALS];
    const uint32_t *sunlit;
};

/* Takes out of the steps in brightness what any light would cause, such as a dark corner. */
static void measure_steps(struct search *search)
{
    const struct evidence *evidence = search->evidence;
    float logs[LIGHT_SAMPLES], open[LIGHT_SAMPLES] = {0}, product = 0, squares = 1e-6F;
    for (uint32_t i = 0; i < evidence->count; i++) {
        const float *color = evidence->log_colors[i];
        logs[i] = (color[0] + color[1] + color[2]) / 3;
        for (unsigned k = 0; k < SKY_LOBES; k++)
            open[i] += evidence->transfer[i][k];
    }
    search->sky_squares = 1e-6F;
    for (uint32_t i = 0; i < evidence->count; i++)
        for (int k = 0; k < NEAR_PARTNERS; k++) {
            uint32_t j = evidence->partners[i][k];
            search->brightness_steps[i][k] = tanhf(logs[i] - logs[j]);
            search->sky_steps[i][k] = open[i] - open[j];
            product += search->brightness_steps[i][k] * search->sky_steps[i][k];
            search->sky_squares += search->sky_steps[i][k] * search->sky_steps[i][k];
        }
    for (uint32_t i = 0; i < evidence->count; i++)
        for (int k = 0; k < NEAR_PARTNERS; k++) {
            float *step = &search->brightness_steps[i][k];
            *step -= product / search->sky_squares * search->sky_steps[i][k];
            squares += *step * *step;
        }
    search->brightness_deviation = sqrtf(squares / (float)(evidence->count * NEAR_PARTNERS));
}

/* Sets the match's significance, and keeps it if it is the best. */
static void judge(const struct search *search, struct sun_match *match, struct sun_match *best)
{
    const struct evidence *evidence = search->evidence;
    float faces[LIGHT_SAMPLES], product = 0, squares = 1, with_sky = 0;
    for (uint32_t i = 0; i < evidence->count; i++)
        faces[i] = sample_faces(&evidence->samples[i], match->direction);
    for (uint32_t i = 0; i < evidence->count; i++)
        for (int k = 0; k < NEAR_PARTNERS && faces[i] > 0; k++) {
            uint32_t j = evidence->partners[i][k];
            float step = (match->seen[i] - match->seen[j]) * faces[j];
            product += step * search->brightness_steps[i][k];
            with_sky += step * search->sky_steps[i][k];
            squares += step * step;
        }
    squares = fmaxf(squares - with_sky * with_sky / search->sky_squares, 1);
    match->significance = product / (sqrtf(squares) * search->brightness_deviation);
    if (match->significance > best->significance)
        *best = *match;
}

static struct v3 beam_way(const struct evidence *evidence, unsigned way)
{
    const float *axis = evidence->beams.axes[way / 2];
    return v3_scale((struct v3){axis[0], axis[1], axis[2]}, way % 2 ? -1 : 1);
}

/* The best of the beams, which are traced already, no two of them close together. */
static void guess(const struct search *search, struct v3 guesses[GUESSES])
{
    const struct evidence *evidence = search->evidence;
    float scores[2 * BEAMS];
    struct sun_match match, unbeaten = {.significance = INFINITY};
    for (unsigned way = 0; way < 2 * BEAMS; way++) {
        match.direction = beam_way(evidence, way);
        for (uint32_t i = 0; i < evidence->count; i++)
            match.seen[i] = sample_openness(&evidence->samples[i], way / 2);
        judge(search, &match, &unbeaten);
        scores[way] = match.significance;
    }
    for (int i = 0; i < GUESSES; i++) {
        unsigned best = 0;
        for (unsigned way = 0; way < 2 * BEAMS; way++)
            best = scores[way] > scores[best] ? way : best;
        guesses[i] = beam_way(evidence, best);
        for (unsigned way = 0; way < 2 * BEAMS; way++)
            if (v3_dot(beam_way(evidence, way), guesses[i]) > cos(GUESS_SPACING))
                scores[way] = -INFINITY;
    }
}

static bool trace_round(struct search *search, struct v3 middle, double step, struct error *err)
{
    struct v3 other = fabs(middle.y) < 0.9 ? (struct v3){0, 1, 0} : (struct v3){1, 0, 0};
    struct v3 across = v3_unit(v3_cross(middle, other)), along = v3_cross(middle, across);
    for (int i = 0; i < SUN_TRIALS; i++) {
        int column = i % TRIAL_SIDE - TRIAL_SIDE / 2, row = i / TRIAL_SIDE - TRIAL_SIDE / 2;
        struct v3 offset = v3_add(v3_scale(across, step * column), v3_scale(along, step * row));
        search->trials[i] = v3_unit(v3_add(middle, offset));
    }
    search->sunlit = search->trace(search->context, search->trials, err);
    return search->sunlit != NULL;
}

/* `trials` has a bit for each part of the sun. */
static void shine(const struct search *search, uint32_t trials, struct sun_match *match)
{
    float per_trial = 1 / (float)__builtin_popcount(trials);
    for (uint32_t i = 0; i < search->evidence->count; i++) {
        uint32_t reaching = search->sunlit[search->evidence->slots[i]] & trials;
        match->seen[i] = per_trial * (float)__builtin_popcount(reaching);
    }
}

static bool try_round(struct search *search, struct v3 middle, double step, struct sun_match *best,
                      struct error *err)
{
    if (!trace_round(search, middle, step, err))
        return false;
    struct sun_match match;
    for (int i = 0; i < SUN_TRIALS; i++) {
        match.direction = search->trials[i];
        shine(search, 1U << i, &match);
        judge(search, &match, best);
    }
    return true;
}

/* Errors of shape blur a shadow's edge too, so the least width here stands for the true sun's. */
static bool find_width(struct search *search, struct sun_match *best, struct error *err)
{
    static const double steps[] = {1.2 * DEGREE, 2.5 * DEGREE, 5 * DEGREE, 9 * DEGREE};
    struct sun_match match = *best;
    best->significance = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (!trace_round(search, match.direction, steps[i], err))
            return false;
        match.is_wide = i > 0;
        match.deviation = match.is_wide ? M_SQRT2 * steps[i] : SUN_DEVIATION;
        shine(search, (1U << SUN_TRIALS) - 1, &match);
        judge(search, &match, best);
    }
    return true;
}

bool sun_search(const struct evidence *evidence, sun_tracer *trace, void *context,
                struct sun_match *best, struct error *err)
{
    static const double steps[] = {2.5 * DEGREE, 1.2 * DEGREE, 0.5 * DEGREE};
    struct search search = {.evidence = evidence, .trace = trace, .context = context};
    struct v3 guesses[GUESSES];
    measure_steps(&search);
    guess(&search, guesses);
    *best = (struct sun_match){.direction = guesses[0], .significance = -INFINITY};
    bool traced = true;
    for (int i = 0; traced && i < GUESSES; i++)
        traced = try_round(&search, guesses[i], 5 * DEGREE, best, err);
    for (size_t i = 0; traced && i < COUNT_OF(steps); i++)
        traced = try_round(&search, best->direction, steps[i], best, err);
    return traced && find_width(&search, best, err);
}
