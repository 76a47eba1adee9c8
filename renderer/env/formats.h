/* The file formats of maps. The caller owns the results. */
#pragma once

#include "renderer/env/map.h"
#include "renderer/scene/formats/source.h"

struct env_map *radiance_read(const struct source *source, struct error *err);
struct env_map *openexr_read(const struct source *source, struct error *err);
