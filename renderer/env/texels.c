#include "renderer/env/texels.h"

#include <inttypes.h>
#include <stdlib.h>

/* Smaller maps are patches of colour, in any shape. */
enum { PICTURE_WIDTH = 256 };

struct env_map *env_map_create(int64_t width, int64_t height, struct error *err)
{
    if (width < 1 || height < 1 || width > ENV_WIDTH_LIMIT || height > ENV_HEIGHT_LIMIT) {
        error_set(err, ERROR_UNREADABLE,
                  "the map is %" PRId64 "x%" PRId64 "; it must be from 1x1 to the limit of %dx%d",
                  width, height, ENV_WIDTH_LIMIT, ENV_HEIGHT_LIMIT);
        return NULL;
    }
    bool is_six_faces = width == 6 * height || 2 * width == 3 * height;
    if (width >= PICTURE_WIDTH && (3 * width <= 4 * height || is_six_faces)) {
        error_set(err, ERROR_UNREADABLE,
                  "the map is %" PRId64 "x%" PRId64
                  ", the shape of a light probe or a cube's cross or strip; "
                  "convert it to an equirectangular one, twice as wide as it is high",
                  width, height);
        return NULL;
    }
    struct env_map *map = calloc(1, sizeof *map + (size_t)(width * height) * sizeof *map->texels);
    if (!map) {
        error_out_of_memory(err);
        return NULL;
    }
    map->width = width;
    map->height = height;
    return map;
}

void env_map_destroy(struct env_map *map)
{
    free(map);
}
