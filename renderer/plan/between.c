#include "renderer/plan/between.h"

#include "renderer/base/srgb.h"
#include "renderer/params/param_value.h"
#include "renderer/plan/affine.h"
#include "renderer/plan/defaults.h"

static bool lights_match(const struct extra_lights *a, const struct extra_lights *b)
{
    bool match = a->count == b->count;
    for (int i = 0; match && i < a->count; i++)
        match =
            a->items[i].type == b->items[i].type && a->items[i].by_angles == b->items[i].by_angles;
    return match;
}

/* A pinhole is an OpenCV lens with no distortion. */
static int lens_family(int kind)
{
    return kind == LENS_PINHOLE ? LENS_OPENCV : kind;
}

static bool check_object(const struct objects *from, const struct objects *to, int index,
                         struct error *err)
{
    const struct object *a = &from->items[index], *b = &to->items[index];
    if (strcmp(objects_scene_id(from, index), objects_scene_id(to, index)) != 0)
        return error_set_field(
            err, "objects", "objects[%d]: scene must be \"%s\" along a path, as in the key before",
            index, objects_scene_id(from, index));
    uint32_t changed = (a->given ^ b->given) & (1U << OBJECT_MATRIX | 1U << OBJECT_POSITION);
    if (changed)
        return error_set_field(err, "objects",
                               "objects[%d]: along a path, give %s in every key or in none", index,
                               changed >> OBJECT_MATRIX ? "matrix" : "position");
    return affine_mirrors(a->matrix) == affine_mirrors(b->matrix) ||
           error_set_field(err, "objects",
                           "objects[%d]: along a path, matrix must mirror in every key or in none",
                           index);
}

static bool check_objects(const struct objects *from, const struct objects *to, struct error *err)
{
    if (from->count != to->count)
        return error_set_field(err, "objects",
                               "objects must list the same scenes along a path, but this key has "
                               "%d and the key before has %d",
                               to->count, from->count);
    for (int i = 0; i < from->count; i++)
        if (!check_object(from, to, i, err))
            return false;
    return true;
}

bool between_check(const struct frame *from, const struct frame *to, struct error *err)
{
    if (lens_family(from->params.lens) != lens_family(to->params.lens))
        return error_set_field(err, "lens", "lens cannot change from %s to %s along a path",
                               lens_names[from->params.lens], lens_names[to->params.lens]);
    if (!check_objects(&from->params.objects, &to->params.objects, err))
        return false;
    return lights_match(&from->params.lights, &to->params.lights) ||
           error_set_field(err, "lights",
                           "lights must be of the same types, in the same order and aimed in the "
                           "same way as in the key before; give one intensity 0 to turn it off");
}

static void blend_numbers(const struct curve_place *place, const struct param *param,
                          const void *const records[CURVE_POINTS], void *result)
{
    double numbers[CURVE_POINTS][VALUE_NUMBER_LIMIT] = {0}, blend[VALUE_NUMBER_LIMIT] = {0};
    for (int i = 0; i < CURVE_POINTS; i++)
        param_get_numbers(param, records[i], numbers[i]);
    for (size_t n = 0; n < param_number_count(param); n++) {
        double values[CURVE_POINTS];
        for (int i = 0; i < CURVE_POINTS; i++)
            values[i] = i > 0 && param->wraps
                            ? values[i - 1] + curve_turn(numbers[i - 1][n], numbers[i][n])
                            : numbers[i][n];
        blend[n] = curve_number(place, values);
        if (param->wraps)
            blend[n] = fmod(blend[n] - values[CURVE_FROM] + numbers[CURVE_FROM][n], 2 * M_PI);
        if (param->kind == KIND_INTEGER)
            blend[n] = round(blend[n]);
    }
    if (param->kind != KIND_DIRECTION || v3_has_direction(v3_load(blend)))
        param_put_numbers(param, blend, result);
}

static void blend_matrix(const struct curve_place *place, const struct param *param,
                         const void *const records[CURVE_POINTS], void *result)
{
    const double *matrices[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++)
        matrices[i] = param_value(param, records[i]);
    double blend[VALUE_NUMBER_LIMIT];
    affine_between(place, matrices, blend);
    param_put_numbers(param, blend, result);
}

static void blend_color(const struct curve_place *place, size_t offset,
                        const void *const records[CURVE_POINTS], void *result)
{
    for (size_t at = offset; at < offset + sizeof(struct srgb8); at++) {
        double values[CURVE_POINTS];
        for (int i = 0; i < CURVE_POINTS; i++)
            values[i] = srgb_decode((float)((const uint8_t *)records[i])[at] / 255);
        ((uint8_t *)result)[at] = lroundf(255 * srgb_encode((float)curve_number(place, values)));
    }
}

/* Whether values of its kind have any between them. */
static bool is_gradual(const struct param *param)
{
    return param->kind == KIND_COLOR || param->kind == KIND_BACKGROUND ||
           param_number_count(param) > 0;
}

/* Leaves a value that is not gradual as it is. */
static void blend_value(const struct curve_place *place, const struct param *param,
                        const void *const records[CURVE_POINTS], void *result)
{
    if (param->kind == KIND_COLOR) {
        blend_color(place, param->offset, records, result);
    } else if (param->kind == KIND_BACKGROUND) {
        ((struct background *)param_place(param, result))->kind = BACKGROUND_COLOR;
        blend_color(place, param->offset + offsetof(struct background, color), records, result);
    } else if (param->kind == KIND_MATRIX) {
        blend_matrix(place, param, records, result);
    } else if (param_number_count(param) > 0) {
        blend_numbers(place, param, records, result);
    }
}

static void blend_light(const struct curve_place *place, const struct frame keys[CURVE_POINTS],
                        int index, struct extra_light *light)
{
    struct light_fields fields[CURVE_POINTS], result = {.light = *light};
    const void *records[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++) {
        fields[i] = (struct light_fields){.light = keys[i].params.lights.items[index]};
        records[i] = &fields[i];
    }
    for (int field = 0; field < FIELD_COUNT; field++)
        blend_value(place, &light_table[field], records, &result);
    *light = result.light;
    light->inner_angle = fmin(light->inner_angle, light->outer_angle);
}

/* Where a neighbour lacks a value, the nearer end of the piece stands for it. Returns false if an
 * end does. */
static bool fill_neighbours(const void *records[CURVE_POINTS])
{
    if (!records[CURVE_BEFORE])
        records[CURVE_BEFORE] = records[CURVE_FROM];
    if (!records[CURVE_AFTER])
        records[CURVE_AFTER] = records[CURVE_TO];
    return records[CURVE_FROM] && records[CURVE_TO];
}

static void blend_object(const struct curve_place *place, const struct frame keys[CURVE_POINTS],
                         int index, struct object *object)
{
    for (enum object_field field = 0; field < OBJECT_FIELD_COUNT; field++) {
        const struct param *param = &object_table[field];
        const void *records[CURVE_POINTS];
        for (int i = 0; i < CURVE_POINTS; i++) {
            const struct object *key = &keys[i].params.objects.items[index];
            records[i] = object_gives(key, field) || param->initial ? key : NULL;
        }
        if (fill_neighbours(records))
            blend_value(place, param, records, object);
    }
}

static bool has_value(const struct frame_params *params, enum param_id id,
                      const struct scene_info *scene)
{
    if (id == PARAM_BACKGROUND)
        return params->background.kind == BACKGROUND_COLOR;
    return param_given(params, id) || id == PARAM_DISTORTION || param_has_default(id, scene);
}

static void blend_param(const struct curve_place *place, const struct frame keys[CURVE_POINTS],
                        const struct scene_info *scene, enum param_id id,
                        struct frame_params *params)
{
    const struct param *param = &param_table[id];
    if (!is_gradual(param))
        return;
    const struct frame_params *from = &keys[CURVE_FROM].params, *to = &keys[CURVE_TO].params;
    bool differs =
        memcmp(param_value(param, from), param_value(param, to), param_value_size(param)) != 0;
    /* What a camera lends has to be said, since the frames between name no camera. */
    bool must_be_said = differs || param_given(to, id) || id == PARAM_NEAR || id == PARAM_WIDTH ||
                        id == PARAM_HEIGHT ||
                        (id == PARAM_DISTORTION && from->lens != LENS_PINHOLE);
    if (!must_be_said)
        return;
    const void *records[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++)
        records[i] = has_value(&keys[i].params, id, scene) ? &keys[i].params : NULL;
    if (!fill_neighbours(records))
        return;
    blend_value(place, param, records, params);
    params->given[id] = true;
}

void between_keys(const struct curve_place *place, const struct frame keys[CURVE_POINTS],
                  const struct scene_info *scene, struct frame_params *params)
{
    for (enum param_id id = 0; id < PARAM_COUNT; id++)
        blend_param(place, keys, scene, id, params);
    for (int i = 0; i < params->lights.count; i++)
        blend_light(place, keys, i, &params->lights.items[i]);
    for (int i = 0; i < params->objects.count; i++)
        blend_object(place, keys, i, &params->objects.items[i]);
    int lens = keys[CURVE_FROM].params.lens;
    params->lens = lens == LENS_PINHOLE ? keys[CURVE_TO].params.lens : lens;
    params->given[PARAM_LENS] = true;
}
