/* One frame's `layers` in one EXR. */
#pragma once

#include "server/schedule/produce.h"

/* As produce_file(), which takes any other file that is made whole. */
bool produce_layered_exr(const struct production *production, struct image_file *file,
                         struct production_report *report, struct error *err);
