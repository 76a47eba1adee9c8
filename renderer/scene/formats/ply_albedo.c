/* The trainer fits albedo times light to the photographs, either as they are or decoded from sRGB,
 * which about squares them. The captured colours stand for the photographs. So in logarithms the
 * albedo follows those with a slope of 1 or of 2, less whatever the learned light explains. */
#include "renderer/scene/formats/ply_albedo.h"

#include <stdlib.h>

#include "renderer/base/geometry.h"
#include "renderer/base/numbers.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/ply_comments.h"

enum {
    SAMPLED_BATCHES = 8,
    /* Training fits only blends of splats, and leaves each one alone noisy. */
    PATCH_SPLATS = 8,
    LEAST_PATCHES = 20,
};

/* Outside these, a captured colour is mostly noise or is clipped. */
static const double darkest = 0.1, brightest = 0.95;
static const float least_opacity = 0.3F;
static const double least_variance = 0.04 * 0.04;
static const double linear_slope = 1.4, srgb_tolerance = 0.2;

struct sample {
    float at[3], captured[3], reflected[3];
};

/* Sums for the line through pairs of vectors. Their means go, and with them the light's colour. */
struct regression {
    double count, xx, xy, yy;
    struct v3 x, y;
};

struct study {
    struct regression colors;
    struct regression hues; /* which shading leaves alone */
};

static bool take_sample(const struct ply_albedo *albedo, const int columns[7], const float *row,
                        struct sample *sample)
{
    bool is_usable = sigmoid(row[columns[6]]) > least_opacity;
    for (int i = 0; i < 3; i++) {
        float stored = row[albedo->columns[i]], dc = row[columns[3 + i]];
        float color = albedo->unit == 0 ? sigmoid(stored) : stored * albedo->unit;
        sample->at[i] = row[columns[i]];
        sample->captured[i] = clamped_color_of_dc(dc);
        sample->reflected[i] = color + DIELECTRIC_F0;
        is_usable &= isfinite(sample->at[i]) && isfinite(dc) && color >= 0;
    }
    return is_usable;
}

/* From batches all through the file. It gives none if the file has no captured colours. */
static bool take_samples(const struct ply_albedo *albedo, const struct ply_rows *rows,
                         struct bytes *samples, struct error *err)
{
    const struct ply_element *vertex = rows->element;
    int columns[7];
    struct error ignored;
    if (!ply_columns(vertex, "x y z f_dc_0 f_dc_1 f_dc_2 opacity", columns, &ignored))
        return true;
    uint64_t step = divide_up(vertex->count, (uint64_t)SAMPLED_BATCHES * BATCH_SPLATS);
    struct batch batch = {0};
    bool ok = true;
    for (uint64_t first = 0; ok && first < vertex->count; first += step * BATCH_SPLATS) {
        batch.first = (uint32_t)first;
        batch.count = (uint32_t)min_u64(vertex->count - first, BATCH_SPLATS);
        const float *row = ply_rows_read(rows, &batch, err);
        ok = row != NULL;
        for (uint32_t i = 0; ok && i < batch.count; i++, row += vertex->property_count) {
            struct sample sample;
            ok = !take_sample(albedo, columns, row, &sample) ||
                 bytes_append(samples, &sample, sizeof sample, err);
        }
    }
    batch_free(&batch);
    return ok;
}

static void add_pair(struct regression *sums, struct v3 x, struct v3 y)
{
    sums->count++;
    sums->x = v3_add(sums->x, x);
    sums->y = v3_add(sums->y, y);
    sums->xx += v3_dot(x, x);
    sums->xy += v3_dot(x, y);
    sums->yy += v3_dot(y, y);
}

static struct v3 less_mean(struct v3 logs)
{
    double mean = (logs.x + logs.y + logs.z) / 3;
    return v3_sub(logs, (struct v3){mean, mean, mean});
}

static void add_patch(struct study *study, const struct sample *samples, size_t count)
{
    double x[3], y[3];
    for (int c = 0; c < 3; c++) {
        double captured = 0, reflected = 0;
        for (size_t i = 0; i < count; i++) {
            captured += samples[i].captured[c] / (double)count;
            reflected += samples[i].reflected[c] / (double)count;
        }
        if (captured < darkest || captured > brightest)
            return;
        x[c] = log(captured);
        y[c] = log(reflected);
    }
    add_pair(&study->colors, v3_load(x), v3_load(y));
    add_pair(&study->hues, less_mean(v3_load(x)), less_mean(v3_load(y)));
}

static int compare_along(const void *a, const void *b, void *axis)
{
    float first = ((const struct sample *)a)->at[*(int *)axis];
    float second = ((const struct sample *)b)->at[*(int *)axis];
    return (first > second) - (first < second);
}

/* Slabs along x are cut into bars along y, and those into patches along z. */
static void add_patches(struct study *study, struct sample *samples, size_t count)
{
    size_t cuts = (size_t)ceil(cbrt((double)count / PATCH_SPLATS));
    size_t run = PATCH_SPLATS * cuts * cuts * cuts;
    for (int axis = 0; axis < 3 && count > 0; axis++, run /= cuts)
        for (size_t first = 0; first < count; first += run)
            qsort_r(samples + first, min_u64(run, count - first), sizeof *samples, compare_along,
                    &axis);
    for (size_t first = 0; first + PATCH_SPLATS <= count; first += PATCH_SPLATS)
        add_patch(study, samples + first, PATCH_SPLATS);
}

/* Noise in x flattens the line of y on x, and noise in y steepens that of x on y. The true slope
 * lies between theirs. Both are NaN if x varies too little to tell. */
struct slope {
    double least, most;
};

static struct slope slope_of(const struct regression *sums)
{
    if (sums->count < LEAST_PATCHES)
        return (struct slope){NAN, NAN};
    double xx = sums->xx - v3_dot(sums->x, sums->x) / sums->count;
    double xy = sums->xy - v3_dot(sums->x, sums->y) / sums->count;
    double yy = sums->yy - v3_dot(sums->y, sums->y) / sums->count;
    if (xx < 3 * least_variance * sums->count)
        return (struct slope){NAN, NAN};
    return (struct slope){xy / xx, yy / xy};
}

static bool is_about_one(struct slope slope)
{
    return slope.least > 1 - srgb_tolerance && slope.most < 1 + srgb_tolerance;
}

/* Returns whether it is beyond doubt. Light only flattens a slope, so a steep one settles it. But
 * light can flatten that of brightness from 2 to 1, so there the hues must agree. */
static bool weigh(const struct study *study, bool *is_linear)
{
    struct slope colors = slope_of(&study->colors), hues = slope_of(&study->hues);
    double steepest = fmax(colors.least, hues.least);
    if (steepest > 1 + srgb_tolerance) {
        *is_linear = true;
        return steepest > linear_slope;
    }
    if (is_about_one(colors) || is_about_one(hues))
        *is_linear = false;
    return is_about_one(colors) && is_about_one(hues);
}

bool ply_albedo_judge(struct ply_albedo *albedo, const struct ply_header *ply,
                      const struct ply_rows *rows, struct splat_header *header, struct error *err)
{
    bool says_linear = ply_has_comment(ply, "albedo linear");
    if (says_linear || ply_has_comment(ply, "albedo srgb")) {
        albedo->is_linear = says_linear;
        return true;
    }
    struct bytes samples = {0};
    struct study study = {0};
    bool ok = take_samples(albedo, rows, &samples, err);
    add_patches(&study, (struct sample *)samples.data, samples.size / sizeof(struct sample));
    bytes_free(&samples);
    if (!weigh(&study, &albedo->is_linear))
        header->notices |= notice_bit(albedo->is_linear ? NOTICE_ALBEDO_TAKEN_AS_LINEAR
                                                        : NOTICE_ALBEDO_TAKEN_AS_SRGB);
    return ok;
}
