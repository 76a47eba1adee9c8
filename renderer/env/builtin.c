/* The built-in maps, as functions of direction. +Y is up and the default camera stands on +Z. */
#include <cglm/cglm.h>

#include "renderer/base/numbers.h"
#include "renderer/env/texels.h"

static const char *const names[] = {ENV_BUILTIN_NAMES};

/* A round light with a soft edge. */
struct disc {
    vec3 direction; /* unit */
    float radius, softness;
    vec3 radiance;
};

/* A rectangle in azimuth and elevation. */
struct softbox {
    float azimuth, elevation, half_width, half_height;
    vec3 radiance;
};

static void add_disc(struct disc disc, const vec3 direction, vec3 radiance)
{
    float distance = glm_vec3_distance(disc.direction, (float *)direction);
    float inside = 1 - glm_smoothstep(-disc.softness, disc.softness, distance - disc.radius);
    glm_vec3_muladds(disc.radiance, inside, radiance);
}

static void white(const vec3 direction, vec3 radiance)
{
    (void)direction;
    glm_vec3_one(radiance);
}

/* A grey room with a warm key lamp, a cool fill, two rim strips and a panel overhead. */
static void studio(const vec3 direction, vec3 radiance)
{
    static const struct softbox boxes[] = {
        {1.05F, 0.25F, 0.36F, 0.30F, {2.6F, 2.8F, 3.1F}},
        {2.35F, 0.35F, 0.09F, 0.48F, {8.0F, 8.2F, 8.6F}},
        {-2.25F, 0.35F, 0.09F, 0.48F, {5.2F, 5.0F, 4.8F}},
    };
    static const struct disc key = {{-0.5393F, 0.6052F, 0.5856F}, 0.1F, 0.02F, {76, 71, 64}};
    static const struct disc overhead = {{0, 1, 0}, 0.33F, 0.05F, {2.4F, 2.4F, 2.4F}};

    glm_vec3_fill(radiance, 0.1F + 0.12F * glm_smoothstep(-0.5F, 0.5F, direction[1]));
    float azimuth = atan2f(direction[0], direction[2]), elevation = asinf(direction[1]);
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        struct softbox box = boxes[i];
        float outside = fmaxf(fabsf(azimuth - box.azimuth) - box.half_width,
                              fabsf(elevation - box.elevation) - box.half_height);
        glm_vec3_muladds(box.radiance, 1 - glm_smoothstep(-0.03F, 0.03F, outside), radiance);
    }
    add_disc(key, direction, radiance);
    add_disc(overhead, direction, radiance);
}

/* A clear afternoon over dry ground. */
static void sky(const vec3 direction, vec3 radiance)
{
    struct disc sun = {{-0.5526F, 0.5972F, 0.5814F}, 0.022F, 0.01F, {2300, 2070, 1750}};
    vec3 zenith = {0.13F, 0.29F, 0.78F}, haze = {0.85F, 0.95F, 1.1F};
    vec3 ground = {0.2F, 0.18F, 0.15F}, glow = {0.9F, 0.78F, 0.58F};
    float height = direction[1];
    if (height >= 0)
        glm_vec3_lerp(zenith, haze, expf(-4.5F * height), radiance);
    else
        glm_vec3_lerp(ground, haze, expf(22 * height), radiance);
    glm_vec3_muladds(glow, expf(-5 * glm_vec3_distance(sun.direction, (float *)direction)),
                     radiance);
    add_disc(sun, direction, radiance);
}

/* In the order of the names. */
static const struct builtin {
    void (*radiance)(const vec3 direction, vec3 radiance);
    unsigned height;
} builtins[] = {{white, 1}, {studio, 256}, {sky, 256}};

static struct env_map *paint(const struct builtin *builtin, struct error *err)
{
    struct env_map *map = env_map_create(2 * builtin->height, builtin->height, err);
    for (uint32_t y = 0; map && y < map->height; y++) {
        for (uint32_t x = 0; x < map->width; x++) {
            vec3 direction, radiance;
            env_direction((x + 0.5F) / map->width, (y + 0.5F) / map->height, direction);
            builtin->radiance(direction, radiance);
            map->texels[y * map->width + x] = rgbe_encode(radiance);
        }
    }
    return map;
}

struct env_map *env_map_builtin(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (strcmp(name, names[i]) == 0)
            return paint(&builtins[i], err);
    error_set(err, ERROR_NOT_FOUND, "there is no built-in map \"%s\"", name);
    return NULL;
}
