#include "renderer/passes/shadow_maps.h"

#include "renderer/base/numbers.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/items.h"
#include "renderer/passes/lighting_space.h"
#include "shaders/layout/light.h"

extern const struct spirv spirv_light_shadow, spirv_light_shadow_clear;

#define PASS(shader, bits)                                                                         \
    {                                                                                              \
        .name = "light.shadow", .spirv = &(shader), .args_size = sizeof(struct shadow_args),       \
        .variant = (bits)                                                                          \
    }

static const struct gpu_pass clear = PASS(spirv_light_shadow_clear, 0);
static const struct gpu_pass draw_for_sun = PASS(spirv_light_shadow, 0);
static const struct gpu_pass draw_for_lamp = PASS(spirv_light_shadow, FEATURE_LAMPS);

enum { SIZE_STEP = 16, SIZE_LIMIT = 3072, RIM = 2 };

#define TEXELS_PER_VOXEL 1.5
/* From its axis, a face reaches past the hemisphere, so that filters need not cross to the other.
 */
#define FACE_ANGLE 1.8

static uint32_t size_for(const struct prepared_transport *transport)
{
    uint64_t size = 2 * transport->radius * TEXELS_PER_VOXEL + 2 * RIM;
    return min_u64(round_up(size, SIZE_STEP), SIZE_LIMIT);
}

static struct v3 middle_of(const struct prepared_transport *transport)
{
    return v3_scale(transport_extent(&transport->layout), 0.5);
}

struct shadow_map shadow_map_of_sun(const struct prepared_transport *transport, struct m3 axes,
                                    double deviation)
{
    struct shadow_map map = {.size = size_for(transport), .softness = deviation};
    map.scale = (0.5 * map.size - RIM) / transport->radius;
    gpu_store_vector(map.origin,
                     v3_sub(middle_of(transport), v3_scale(axes.rows[2], transport->radius)));
    gpu_store_matrix(map.from_grid, axes);
    return map;
}

/* A lamp looks at the subject, or along its own cone if that is narrower. */
static void aim_lamp(const struct bound_plan *bound, const struct plan_light *light,
                     struct shadow_map *map)
{
    struct v3 middle = middle_of(bound_transport(bound));
    struct lighting_space space = lighting_space_of(bound);
    struct v3 place = space_position(&space, light->position);
    struct v3 way = m3_apply(m3_transpose(space.from_world), v3_sub(middle, place));
    double distance = v3_length(way), radius = bound_transport(bound)->radius;
    double angle = distance > radius ? asin(radius / distance) : M_PI;
    double own_angle = light->type == LIGHT_SPOT   ? 1.1 * light->outer_angle
                       : light->type == LIGHT_AREA ? FACE_ANGLE
                                                   : M_PI;
    if (own_angle < angle) {
        angle = own_angle;
        way = light->direction;
    }
    map->faces = angle > FACE_ANGLE ? 2 : 1;
    map->scale = (0.5 * map->size - RIM) / tan(fmin(angle, FACE_ANGLE) / 2);
    map->nearest = fmax(distance - radius, 0);
    map->softness *= space.scale;
    struct v3 forward = v3_has_direction(way) ? v3_unit(way) : (struct v3){0, 0, 1};
    gpu_store_vector(map->origin, place);
    gpu_store_matrix(map->from_grid,
                     m3_multiply(axes_towards(m3_load(bound->plan->frame->upright), forward),
                                 m3_transpose(space.from_world)));
}

struct shadow_map shadow_map_describe(const struct bound_plan *bound,
                                      const struct plan_light *light)
{
    const struct prepared_transport *transport = bound_transport(bound);
    /* A disc is four deviations wide, and a rectangle's side the root of twelve. */
    double deviation = light->type == LIGHT_AREA ? hypot(light->size[0], light->size[1]) / sqrt(24)
                                                 : light->size[0] / 4;
    struct shadow_map map = {.size = size_for(transport), .softness = deviation};
    if (light->type == LIGHT_DIRECTIONAL) {
        struct m3 axes =
            axes_towards(m3_load(bound->plan->frame->upright), v3_scale(light->direction, -1));
        map = shadow_map_of_sun(
            transport, m3_multiply(axes, m3_transpose(lighting_space_of(bound).from_world)),
            deviation);
    } else {
        aim_lamp(bound, light, &map);
    }
    map.depths = bound->layers[light->shadow_layer];
    return map;
}

uint64_t shadow_map_bytes(const struct shadow_map *map)
{
    return sizeof(float) * max_u64(map->faces, 1) * map->size * map->size;
}

bool shadow_map_record(struct gpu_job *job, const struct prepared_transport *transport,
                       const struct shadow_map *map, struct error *err)
{
    struct shadow_args args = {.map = *map, .surfels = transport->layout.surfels};
    const struct gpu_pass *draw = map->faces ? &draw_for_lamp : &draw_for_sun;
    uint32_t quads = shadow_map_bytes(map) / sizeof(GPU_VEC4);
    return items_record(job, ITEMS(&clear, &args), quads, 20, err) &&
           items_record(job, ITEMS(draw, &args), transport->layout.surfel_count, 400, err);
}

static struct shadow_map map_of_layer(const struct bound_plan *bound, unsigned index)
{
    return shadow_map_describe(bound, &bound->plan->lights[bound->plan->layers[index].light]);
}

static uint64_t layer_size(const struct bound_plan *bound, unsigned index)
{
    struct shadow_map map = map_of_layer(bound, index);
    return shadow_map_bytes(&map);
}

static bool append_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                       struct error *err)
{
    struct shadow_map map = map_of_layer(bound, index);
    map.depths = 0;
    map.softness = 0;
    return key_on_transport(bound, &map, sizeof map, key, err);
}

static bool record_layer(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                         struct error *err)
{
    struct shadow_map map = map_of_layer(bound, index);
    return shadow_map_record(job, bound_transport(bound), &map, err);
}

const struct layer_pass shadow_layer_pass = {
    .phase = PHASE_SHADE, .size = layer_size, .key = append_key, .record = record_layer};
