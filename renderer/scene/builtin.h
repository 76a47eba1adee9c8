/* The scenes that the program makes itself. */
#pragma once

#include "renderer/scene/info.h"

bool builtin_read(enum scene_kind kind, const struct splat_sink *sink, struct error *err);

/* Replaces the estimated framing with the known one. */
void builtin_frame(struct scene_info *info);
