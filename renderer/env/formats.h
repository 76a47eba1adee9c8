/* The file formats of maps. The caller owns the results. */
#pragma once

#include "renderer/base/source.h"
#include "renderer/env/map.h"
#include "renderer/env/primaries.h"

struct env_map *radiance_read(const struct source *source, struct error *err);
struct env_map *openexr_read(const struct source *source, struct error *err);

/* Fills `map` from an OpenEXR file whose header has been checked, and whose pixels start at (left,
 * top). */
bool openexr_read_dwa(int fd, int left, int top, const struct primaries *primaries,
                      struct env_map *map, struct error *err);
