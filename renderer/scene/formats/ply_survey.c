#include "renderer/scene/formats/ply_survey.h"

#include <math.h>
#include <stdatomic.h>

#include "renderer/base/numbers.h"
#include "renderer/base/sort.h"

struct search {
    const struct ply_rows *rows;
    int column;
    float least, most;
    atomic_bool *found_other;
};

bool ply_survey_open(struct ply_survey *survey, const struct ply_rows *rows, struct error *err)
{
    *survey = (struct ply_survey){.rows = rows};
    survey->batch.count = (uint32_t)min_u64(rows->element->count, BATCH_SPLATS);
    survey->sample = ply_rows_read(rows, &survey->batch, err);
    return survey->sample != NULL;
}

void ply_survey_close(struct ply_survey *survey)
{
    batch_free(&survey->batch);
}

float ply_survey_median(const struct ply_survey *survey, int column)
{
    double values[BATCH_SPLATS];
    size_t count = 0;
    for (size_t i = 0; i < survey->batch.count; i++) {
        values[count] = survey->sample[i * survey->rows->element->property_count + (size_t)column];
        count += !isnan(values[count]);
    }
    sort_doubles(values, count);
    return count ? (float)values[count / 2] : NAN;
}

static bool search_batch(const void *context, struct batch *batch, struct error *err)
{
    const struct search *search = context;
    if (atomic_load(search->found_other))
        return true;
    const float *row = ply_rows_read(search->rows, batch, err);
    if (!row)
        return false;
    for (uint32_t i = 0; i < batch->count; i++, row += search->rows->element->property_count)
        if (row[search->column] < search->least || row[search->column] > search->most)
            atomic_store(search->found_other, true);
    return true;
}

bool ply_survey_is_within(const struct ply_survey *survey, int column, float least, float most,
                          bool *within, struct error *err)
{
    /* The first rows nearly always settle it. */
    for (size_t i = 0; i < survey->batch.count; i++) {
        float value = survey->sample[i * survey->rows->element->property_count + (size_t)column];
        *within = !(value < least || value > most);
        if (!*within)
            return true;
    }
    atomic_bool found_other = false;
    struct search search = {survey->rows, column, least, most, &found_other};
    bool done = batches_scan((uint32_t)survey->rows->element->count, search_batch, &search, err);
    *within = !atomic_load(&found_other);
    return done;
}

bool ply_survey_is_constant(const struct ply_survey *survey, int column, bool *constant,
                            struct error *err)
{
    float median = ply_survey_median(survey, column);
    return ply_survey_is_within(survey, column, median, median, constant, err);
}
