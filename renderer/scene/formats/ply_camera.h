/* The camera that Apple's SHARP stores after the splats that it made from one photograph. */
#pragma once

#include "renderer/scene/formats/ply_header.h"
#include "renderer/scene/splat.h"

/* Tells `header` of it. A camera that makes no sense costs only itself, with a notice. */
bool ply_camera_read(const struct source *source, const struct ply_header *ply,
                     struct splat_header *header, struct error *err);
