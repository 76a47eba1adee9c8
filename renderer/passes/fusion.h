/* Finds the normals of a capture's outside, from depth maps. */
#pragma once

#include "renderer/resources/derived.h"

/* The least that will do. To be quicker it takes up to an eighth of the budget. */
uint64_t fusion_scratch_size(const struct scene_info *info);

/* The width of a map's pixel, in scene space. */
double fusion_pixel_size(const struct scene_info *info);

/* Writes a word for each splat at `normals`, as shaders/layout/fusion.h says. */
bool fusion_record(struct build *build, uint64_t normals, struct error *err);
