/* PlayCanvas's compressed.ply: values quantised within the ranges of each 256 splats. */
#pragma once

#include "renderer/scene/formats/format.h"
#include "renderer/scene/formats/ply_header.h"

/* `ply` has a vertex element, and `header` holds what its comments say. */
bool ply_compressed_read(const struct scene_input *input, const struct ply_header *ply,
                         struct splat_header *header, struct error *err);
