/* The scenes that the program makes itself. */
#pragma once

#include "renderer/scene/info.h"

bool builtin_read(enum scene_kind kind, const struct splat_sink *sink, struct error *err);

/* Replaces the estimated framing with the exact one, for the scenes that have it. */
void builtin_frame(struct scene_info *info);

/* What a scene's splats are stretched by. Only the ellipsoid's are. */
struct v3 builtin_stretch(const struct scene_info *info, double time);
