/* Reads the files of environment maps, and checks their texels. */
#pragma once

#include <stddef.h>

#include "renderer/env/map.h"

/* The caller owns the result, which is NULL if the file is refused. */
struct env_map *map_read(const char *path, bool uploaded, struct error *err);

void map_expect_texels(const char *path, uint32_t width, const uint32_t *texels, size_t count);
void map_expect_refusal(const char *path, bool uploaded, const char *words);
/* Expects the texel to be `matrix` times `stored`, to within its rounding. */
void map_expect_converted(uint32_t texel, const double matrix[3][3], const float stored[3]);
