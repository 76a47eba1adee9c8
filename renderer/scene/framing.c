#include "renderer/scene/framing.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/base/sort.h"
#include "renderer/scene/levels.h"

enum {
    SAMPLE_LIMIT = 8192,
    /* With fewer splats than this, none can be called an outlier. */
    CROWD = 100,
};

static const double faint_opacity = 0.1;
/* The subject ends where widening its reach by this factor adds less than this share to it... */
static const double gap_factor = 1.4;
static const double gap_share = 0.02;
/* ...or at this multiple of the median distance, for a landscape that only fades out. */
static const double reach_limit = 4;
/* What lies beyond is a second subject if it is this large a share, and all on one side: the mean
 * of its directions is this long. That of a sky dome is 0.5. */
static const double companion_share = 0.15;
static const double companion_agreement = 0.85;
static const double trimmed_share = 0.004;
/* The base is this share of the subject's height. */
static const double base_share = 0.15;
static const double base_trimmed_share = 0.02;
/* A base farther from the centre than this share of the width is the foot of a slope. */
static const double base_offset_limit = 0.25;

struct sample {
    double at[3];
    double size; /* the largest deviation */
    double distance;
};

struct survey {
    size_t count;
    struct sample samples[SAMPLE_LIMIT];
    double values[SAMPLE_LIMIT];
};

/* Even steps through the spatial order give a stratified sample, however the file was sorted. */
static void take_samples(struct survey *survey, const struct records *records,
                         const struct order *order, double least_opacity)
{
    uint64_t slots = (uint64_t)order->chunk_count * CHUNK_SPLATS;
    uint64_t steps = min_u64(slots, SAMPLE_LIMIT);
    survey->count = 0;
    for (uint64_t step = 0; step < steps; step++) {
        uint32_t index = order->indices[step * slots / steps];
        if (index == ORDER_FILLING || record_opacity(record_at(records, index)) < least_opacity)
            continue;
        float at[3];
        record_position(record_at(records, index), at);
        double size = deviation_from_code(record_size_code(record_at(records, index)));
        survey->samples[survey->count++] = (struct sample){{at[0], at[1], at[2]}, size, 0};
    }
}

static double percentile(const struct survey *survey, double share)
{
    return survey->values[lround(share * (double)(survey->count - 1))];
}

static void sort_axis(struct survey *survey, int axis)
{
    for (size_t i = 0; i < survey->count; i++)
        survey->values[i] = survey->samples[i].at[axis];
    sort_doubles(survey->values, survey->count);
}

/* Also leaves the distances, lengthened by `deviations` of each splat, sorted in `values`. */
static void measure_from(struct survey *survey, const double centre[3], double deviations)
{
    for (size_t i = 0; i < survey->count; i++) {
        struct sample *sample = &survey->samples[i];
        double squares = 0;
        for (int axis = 0; axis < 3; axis++)
            squares += (sample->at[axis] - centre[axis]) * (sample->at[axis] - centre[axis]);
        sample->distance = sqrt(squares);
        survey->values[i] = sample->distance + deviations * sample->size;
    }
    sort_doubles(survey->values, survey->count);
}

static double subject_reach(const struct survey *survey)
{
    const double *distances = survey->values;
    double limit = reach_limit * percentile(survey, 0.5);
    size_t widened = 0;
    for (size_t i = survey->count / 2; i < survey->count; i++) {
        double reach = gap_factor * distances[i];
        if (reach >= limit)
            break;
        while (widened < survey->count && distances[widened] <= reach)
            widened++;
        if ((double)(widened - i) < gap_share * (double)i)
            return reach;
    }
    return limit;
}

static bool has_companion(const struct survey *survey, const double centre[3], double reach)
{
    double sum[3] = {0};
    double beyond = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const struct sample *sample = &survey->samples[i];
        if (sample->distance <= reach)
            continue;
        beyond++;
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += (sample->at[axis] - centre[axis]) / sample->distance;
    }
    return beyond >= companion_share * (double)survey->count &&
           hypot(hypot(sum[0], sum[1]), sum[2]) >= companion_agreement * beyond;
}

static void keep_subject(struct survey *survey)
{
    double median[3];
    for (int axis = 0; axis < 3; axis++) {
        sort_axis(survey, axis);
        median[axis] = percentile(survey, 0.5);
    }
    measure_from(survey, median, 0);
    double reach = subject_reach(survey);
    if (has_companion(survey, median, reach))
        reach = gap_factor * percentile(survey, 1 - companion_share / 2);
    size_t kept = 0;
    for (size_t i = 0; i < survey->count; i++)
        if (survey->samples[i].distance <= reach)
            survey->samples[kept++] = survey->samples[i];
    survey->count = kept;
}

static void describe_subject(struct survey *survey, struct scene_info *info)
{
    double centre[3];
    for (int axis = 0; axis < 3; axis++) {
        sort_axis(survey, axis);
        double low = percentile(survey, trimmed_share);
        double high = percentile(survey, 1 - trimmed_share);
        centre[axis] = (low + high) / 2;
        info->subject_min[axis] = info->header.origin[axis] + low;
        info->subject_max[axis] = info->header.origin[axis] + high;
        info->centre[axis] = info->header.origin[axis] + centre[axis];
    }
    measure_from(survey, centre, 2);
    info->radius = percentile(survey, 1 - trimmed_share);
}

struct span {
    double low, high;
};

/* Along `way`, of the samples that are no higher than `top`, less a share at each end. */
static struct span span_under(struct survey *survey, struct v3 way, struct v3 up, double top,
                              double trimmed)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++)
        if (v3_dot(up, v3_load(survey->samples[i].at)) <= top)
            survey->values[count++] = v3_dot(way, v3_load(survey->samples[i].at));
    sort_doubles(survey->values, count);
    size_t end = lround(trimmed * (double)(count - 1));
    return (struct span){survey->values[end], survey->values[count - 1 - end]};
}

static struct v3 find_base(struct survey *survey, const struct scene_info *info, struct v3 up)
{
    struct v3 origin = v3_load(info->header.origin), centre = v3_sub(v3_load(info->centre), origin);
    struct v3 size = v3_sub(v3_load(info->subject_max), v3_load(info->subject_min));
    struct span height = span_under(survey, up, up, INFINITY, trimmed_share);
    double top = height.low + base_share * (height.high - height.low);
    struct v3 under_centre = v3_add(centre, v3_scale(up, height.low - v3_dot(up, centre)));
    struct v3 base = under_centre;
    for (int axis = 0; axis <= 2; axis += 2) {
        struct v3 way = m3_upright(up).rows[axis];
        struct span across = span_under(survey, way, up, top, base_trimmed_share);
        double offset = (across.low + across.high) / 2 - v3_dot(way, centre);
        double width = v3_length(m3_apply(m3_diagonal(size), way));
        if (fabs(offset) > base_offset_limit * width)
            return v3_add(origin, under_centre);
        base = v3_add(base, v3_scale(way, offset));
    }
    return v3_add(origin, base);
}

static struct survey *survey_subject(const struct records *records, const struct order *order,
                                     struct error *err)
{
    struct survey *survey = malloc(sizeof *survey);
    if (!survey) {
        error_out_of_memory(err);
        return NULL;
    }
    take_samples(survey, records, order, faint_opacity);
    if (survey->count < CROWD)
        take_samples(survey, records, order, 0);
    if (survey->count >= CROWD)
        keep_subject(survey);
    return survey;
}

bool framing_find(const struct records *records, const struct order *order, struct scene_info *info,
                  struct error *err)
{
    struct survey *survey = survey_subject(records, order, err);
    if (!survey)
        return false;
    describe_subject(survey, info);
    free(survey);
    return true;
}

/* Centres alone overlook large splats and count hidden ones, so the surfaces set the heights. */
static bool level_bases(const struct surface *surface, struct scene_info *info, struct error *err)
{
    bool ok = true;
    for (int stance = 0; ok && stance < STANCES; stance++) {
        struct v3 up = scene_stance_up(info, stance), base = v3_load(info->bases[stance]);
        struct levels levels = {0};
        ok = levels_find(surface, up, &levels, err);
        double height = v3_dot(up, v3_sub(base, v3_load(info->centre)));
        v3_store(info->bases[stance],
                 v3_add(base, v3_scale(up, levels.bottom * info->radius - height)));
        info->floor_heights[stance] = (levels.floor - levels.bottom) * info->radius;
    }
    return ok;
}

bool framing_find_bases(const struct records *records, const struct order *order,
                        const struct surface *surface, struct scene_info *info, struct error *err)
{
    struct survey *survey = survey_subject(records, order, err);
    if (!survey)
        return false;
    for (int stance = 0; stance < STANCES; stance++)
        v3_store(info->bases[stance], find_base(survey, info, scene_stance_up(info, stance)));
    free(survey);
    return surface->splats < CROWD || level_bases(surface, info, err);
}
