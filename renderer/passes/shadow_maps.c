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
static const struct gpu_pass draw_objects = PASS(spirv_light_shadow, FEATURE_OBJECTS);
static const struct gpu_pass draw_for_lamp = PASS(spirv_light_shadow, FEATURE_LAMPS);

enum { SIZE_STEP = 16, SIZE_LIMIT = 3072, RIM = BELL_SIDE + 1 };

/* In voxels. The onset keeps a surfel that barely stands out from showing. A capture's surface is
 * rough and its depth vague, so its shadows are softer, and its texture hides a coarser filter. */
static const struct sharpness {
    double texel, onset, smoothness;
} stored_sharpness = {2.0 / 3, 1, 1}, captured_sharpness = {1.2, 4, 0.5};

/* Radians from a face's axis: past the hemisphere, so that filters need not cross to the other. */
#define FACE_ANGLE 1.8

static void aim_sun(const struct prepared_transport *transport, struct v3 middle, struct m3 axes,
                    struct shadow_map *map)
{
    map->scale = (0.5 * map->size - RIM) / transport->radius;
    gpu_store_vector(map->origin, v3_sub(middle, v3_scale(axes.rows[2], transport->radius)));
    gpu_store_matrix(map->from_grid, axes);
}

/* A lamp looks at the subject, or along its own cone if that is narrower. */
static void aim_lamp(const struct bound_plan *bound, const struct plan_light *light,
                     struct v3 middle, struct shadow_map *map)
{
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
    gpu_store_matrix(map->from_grid, m3_multiply(axes_towards(bound->plan->frame, forward),
                                                 m3_transpose(space.from_world)));
}

static bool has_a_capture(const struct frame_plan *plan)
{
    for (unsigned i = 0; i < plan->instance_count; i++)
        if (!plan->instances[i].info->header.has_materials)
            return true;
    return false;
}

struct shadow_map shadow_map_describe(const struct bound_plan *bound, unsigned index)
{
    const struct plan_light *light = &bound->plan->lights[bound->plan->layers[index].light];
    const struct prepared_transport *transport = bound_transport(bound);
    struct v3 middle = v3_scale(transport_extent(&transport->layout), 0.5);
    struct sharpness sharpness = has_a_capture(bound->plan) ? captured_sharpness : stored_sharpness;
    uint64_t size = 2 * transport->radius / sharpness.texel + 2 * RIM;
    /* A disc is four deviations wide, and a rectangle's side the root of twelve. */
    struct shadow_map map = {.depths = bound->layers[index],
                             .size = min_u64(round_up(size, SIZE_STEP), SIZE_LIMIT),
                             .per_onset = 1 / sharpness.onset,
                             .smoothness = sharpness.smoothness,
                             .softness = light->type == LIGHT_AREA
                                             ? hypot(light->size[0], light->size[1]) / sqrt(24)
                                             : light->size[0] / 4};
    if (light->type != LIGHT_DIRECTIONAL) {
        aim_lamp(bound, light, middle, &map);
        return map;
    }
    struct m3 axes = axes_towards(bound->plan->frame, v3_scale(light->direction, -1));
    aim_sun(transport, middle, m3_multiply(axes, m3_transpose(lighting_space_of(bound).from_world)),
            &map);
    return map;
}

static uint64_t layer_size(const struct bound_plan *bound, unsigned index)
{
    struct shadow_map map = shadow_map_describe(bound, index);
    return sizeof(float) * max_u64(map.faces, 1) * map.size * map.size;
}

static bool append_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                       struct error *err)
{
    struct shadow_map map = shadow_map_describe(bound, index);
    map.depths = 0;
    map.softness = 0;
    return key_on_transport(bound, &map, sizeof map, key, err) &&
           bytes_append(key, &bound->plan->layers[index].is_of_objects, sizeof(bool), err);
}

static bool record_layer(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                         struct error *err)
{
    const struct transport *layout = &bound_transport(bound)->layout;
    struct shadow_args args = {.map = shadow_map_describe(bound, index),
                               .surfels = layout->surfels};
    const struct gpu_pass *draw = args.map.faces ? &draw_for_lamp : &draw_for_sun;
    if (bound->plan->layers[index].is_of_objects)
        draw = &draw_objects;
    uint32_t quads = layer_size(bound, index) / sizeof(GPU_VEC4);
    return items_record(job, ITEMS(&clear, &args), quads, 20, err) &&
           items_record(job, ITEMS(draw, &args), layout->surfel_count, 400, err);
}

const struct layer_pass shadow_layer_pass = {
    .phase = PHASE_SHADE, .size = layer_size, .key = append_key, .record = record_layer};
