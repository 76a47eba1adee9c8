/* One frame's `layers` in one EXR. */
#pragma once

#include "renderer/image/encode.h"
#include "server/schedule/production.h"

/* Refuses one that would be too large. */
bool layered_exr_check(const struct sequence *sequence, struct error *err);

/* Adds to the report. The caller frees `file`. */
bool produce_layered_exr(const struct production *production, struct image_file *file,
                         struct production_report *report, struct error *err);
