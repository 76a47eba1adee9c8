/* Writes what `relightd render` produces under the name that -o gives. */
#pragma once

#include "server/schedule/produce.h"

bool render_one_file(const struct production *production, const char *output, struct error *err);

/* A file for each frame, with its number and its camera's name put into `output`. */
bool render_frame_files(const struct production *production, const char *output, struct error *err);
