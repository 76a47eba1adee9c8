#include "renderer/env/texels.h"
#include "renderer/passes/captured_light.h"
#include "renderer/plan/plan.h"
#include "renderer/resources/gpu_env.h"

enum { MAP_HEIGHT = 32, MAP_WIDTH = 2 * MAP_HEIGHT, MAP_BYTES = 4 << 20 };

static void paint_sky(const struct prepared_capture *capture, struct env_map *map)
{
    for (uint32_t i = 0; i < MAP_WIDTH * MAP_HEIGHT; i++) {
        uint32_t x = i % MAP_WIDTH, y = i / MAP_WIDTH;
        float way[3], color[3];
        env_direction((x + 0.5F) / MAP_WIDTH, (y + 0.5F) / MAP_HEIGHT, way);
        struct v3 in_grid =
            m3_apply(m3_transpose(capture->upright), (struct v3){way[0], way[1], way[2]});
        float radiance = fitted_sky_along(&capture->fitted, in_grid);
        for (int c = 0; c < 3; c++)
            color[c] = radiance * capture->fitted.tint[c];
        map->texels[i] = rgbe_encode(color);
    }
}

static struct env_sun sun_of(const struct prepared_capture *capture)
{
    const struct fitted_light *fitted = &capture->fitted;
    struct v3 way = m3_apply(capture->upright, fitted->sun_direction);
    struct env_sun sun = {.found = fitted->has_sun,
                          .direction = {way.x, way.y, way.z},
                          .variance = fitted->sun_deviation * fitted->sun_deviation};
    for (int c = 0; c < 3; c++)
        sun.irradiance[c] = (float)M_PI * fitted->sun[c];
    return sun;
}

static uint64_t memory_needed(const struct scene_info *info, const void *key)
{
    (void)info, (void)key;
    return MAP_BYTES;
}

/* The sky's lobes are far too wide to be taken for a sun of their own. */
static bool build_captured_map(struct build *build, struct error *err)
{
    const struct prepared_capture *capture = build->earlier[DERIVED_CAPTURED_LIGHT]->layout;
    struct env_map *map = env_map_create(MAP_WIDTH, MAP_HEIGHT, err);
    if (!map)
        return false;
    paint_sky(capture, map);
    struct gpu_env *made = gpu_env_create(build->job.gpu, map, err), *kept = build->layout;
    env_map_destroy(map);
    if (!made)
        return false;
    *kept = *made;
    kept->sun = sun_of(capture);
    made->buffer = NULL;
    gpu_env_destroy(made);
    return build_adopt(build, kept->buffer, err);
}

const struct derived_builder captured_map_builder = {.name = "light",
                                                     .layout_size = sizeof(struct gpu_env),
                                                     .memory = memory_needed,
                                                     .build = build_captured_map};
