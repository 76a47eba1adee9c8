/* An equirectangular environment map in host memory. */
#pragma once

#include <stdint.h>

#include "renderer/base/error.h"

enum { ENV_WIDTH_LIMIT = 16384, ENV_HEIGHT_LIMIT = 8192 };

struct env_map {
    uint32_t width, height;
    uint32_t texels[]; /* RGBE, by rows from the top; see renderer/env/texels.h */
};

/* Those that env_map_builtin takes. */
#define ENV_BUILTIN_NAMES "white", "studio", "sky"

/* Whether the extension, in any letter case, is that of a map; `uploaded` leaves out OpenEXR. */
bool env_name_is_supported(const char *name, bool uploaded);

/* The caller owns the results. Faults of the file are ERROR_UNREADABLE and give the cause; the
 * caller adds the file's name. An `uploaded` file is never given to the OpenEXR library. */
struct env_map *env_map_read(int fd, bool uploaded, struct error *err);
struct env_map *env_map_builtin(const char *name, struct error *err);
void env_map_destroy(struct env_map *map);
