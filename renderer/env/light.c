#include "renderer/env/light.h"

#include <stdlib.h>

#include "renderer/base/parallel.h"
#include "renderer/env/sun.h"
#include "renderer/env/texels.h"

enum { LEAST_HEIGHT = 128, GREATEST_HEIGHT = 512 };

struct resampling {
    const struct env_map *map;
    struct env_light *light;
};

/* Adds one row of the map to `out`, each texel shared among those that it overlaps. Positions are
 * counted in units of which both widths are whole multiples. */
static void add_row(const uint32_t *row, uint32_t row_width, float weight, float (*out)[4],
                    uint32_t out_width)
{
    uint32_t from = 0, to = 0;
    for (uint32_t at = 0; to < out_width;) {
        uint32_t from_end = (from + 1) * out_width, to_end = (to + 1) * row_width;
        uint32_t end = from_end < to_end ? from_end : to_end;
        float rgb[3], share = weight * (float)(end - at);
        rgbe_decode(row[from], rgb);
        for (int i = 0; i < 3; i++)
            out[to][i] += share * rgb[i];
        at = end;
        from += end == from_end;
        to += end == to_end;
    }
}

/* Rows count by solid angle, so that no light is gained or lost. */
static bool resample_row(void *context, size_t y, unsigned worker, struct error *err)
{
    (void)worker;
    (void)err;
    const struct env_map *map = ((struct resampling *)context)->map;
    struct env_light *light = ((struct resampling *)context)->light;
    double top = cos(M_PI * y / light->height), bottom = cos(M_PI * (y + 1) / light->height);
    for (size_t row = y * map->height / light->height; row * light->height < (y + 1) * map->height;
         row++) {
        double overlap = fmin(top, cos(M_PI * row / map->height)) -
                         fmax(bottom, cos(M_PI * (row + 1) / map->height));
        add_row(map->texels + row * map->width, map->width, overlap / (top - bottom) / map->width,
                light->texels + y * light->width, light->width);
    }
    return true;
}

struct env_light *env_light_create(const struct env_map *map, struct error *err)
{
    uint32_t height = LEAST_HEIGHT;
    while (height < map->height && height < GREATEST_HEIGHT)
        height *= 2;
    size_t count = (size_t)2 * height * height;
    struct env_light *light = calloc(1, sizeof *light + count * sizeof *light->texels);
    if (!light) {
        error_out_of_memory(err);
        return NULL;
    }
    light->width = 2 * height;
    light->height = height;
    parallel_for(height, resample_row, &(struct resampling){map, light}, err);
    env_take_out_sun(light);
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            if (light->texels[i][c] > light->brightest)
                light->brightest = light->texels[i][c];
    return light;
}
