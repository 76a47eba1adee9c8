/* Questions about a PLY file's values that must be answered before it is decoded. */
#pragma once

#include "renderer/scene/formats/ply_rows.h"

struct ply_survey {
    const struct ply_rows *rows;
    struct batch batch; /* the first */
    const float *sample;
};

/* Close `survey` whatever the result. */
bool ply_survey_open(struct ply_survey *survey, const struct ply_rows *rows, struct error *err);
void ply_survey_close(struct ply_survey *survey);

/* Of the first rows, NaNs left out; NaN if nothing is left. */
float ply_survey_median(const struct ply_survey *survey, int column);
/* Whether every row of the file has a value in this range there, NaNs aside. */
bool ply_survey_is_within(const struct ply_survey *survey, int column, float least, float most,
                          bool *within, struct error *err);
/* Whether every row of the file has one value there, NaNs aside. */
bool ply_survey_is_constant(const struct ply_survey *survey, int column, bool *constant,
                            struct error *err);
