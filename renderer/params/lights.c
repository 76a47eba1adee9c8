#include "renderer/params/lights.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/geometry.h"
#include "renderer/base/json_text.h"
#include "renderer/params/param_value.h"

#define INNER_SHARE 0.75
#define SUN_WIDTH (0.53 / 180 * M_PI)

enum {
    POSITION = 1 << FIELD_POSITION,
    DIRECTION = 1 << FIELD_DIRECTION,
    TARGET = 1 << FIELD_TARGET,
    ANGLES = 1 << FIELD_AZIMUTH | 1 << FIELD_ELEVATION,
    CONE = 1 << FIELD_INNER_ANGLE | 1 << FIELD_OUTER_ANGLE,
    SIZE = 1 << FIELD_SIZE,
    COMMON = 1 << FIELD_TYPE | 1 << FIELD_COLOR | 1 << FIELD_INTENSITY | SIZE | 1 << FIELD_SHADOWS,
};

static const unsigned fields_of_type[] = {
    [LIGHT_DIRECTIONAL] = COMMON | DIRECTION | ANGLES,
    [LIGHT_POINT] = COMMON | POSITION,
    [LIGHT_SPOT] = COMMON | POSITION | DIRECTION | TARGET | CONE,
    [LIGHT_AREA] = COMMON | POSITION | DIRECTION | TARGET,
};

static bool complete_aim(struct light_fields *fields, unsigned given, struct error *err)
{
    struct extra_light *light = &fields->light;
    if (!(given & DIRECTION) == !(given & TARGET))
        return error_set(err, ERROR_INVALID, "%s light needs either a direction or a target",
                         light->type == LIGHT_SPOT ? "a spot" : "an area");
    if (given & TARGET) {
        /* Halved, which is exact, so that it stays within the range of `direction`. */
        struct v3 way = v3_scale(v3_sub(v3_load(fields->target), v3_load(light->position)), 0.5);
        if (!v3_has_direction(way))
            return error_set(err, ERROR_INVALID, "target must differ from position");
        param_put_numbers(&light_table[FIELD_DIRECTION], (double[]){way.x, way.y, way.z}, fields);
    }
    return true;
}

static bool complete_cone(struct extra_light *light, unsigned given, struct error *err)
{
    if (!(given & 1U << FIELD_INNER_ANGLE))
        light->inner_angle = INNER_SHARE * light->outer_angle;
    if (light->inner_angle > light->outer_angle)
        return error_set(err, ERROR_INVALID, "inner_angle must not exceed outer_angle (%g)",
                         light->outer_angle);
    return true;
}

static bool complete_size(struct extra_light *light, unsigned given, struct error *err)
{
    if (light->type == LIGHT_AREA)
        return (light->size[0] > 0 && light->size[1] > 0) ||
               error_set(err, ERROR_INVALID, "an area light needs a size, with sides above 0");
    if (light->size[0] != light->size[1])
        return error_set(err, ERROR_INVALID, "only an area light has two sizes");
    if (light->type != LIGHT_DIRECTIONAL)
        return true;
    if (!(given & SIZE))
        light->size[0] = light->size[1] = SUN_WIDTH;
    return light->size[0] <= LIGHT_ANGLE_LIMIT ||
           error_set(err, ERROR_INVALID, "a directional light's size is an angle of at most 60deg");
}

static bool complete_light(struct light_fields *fields, unsigned given, struct error *err)
{
    struct extra_light *light = &fields->light;
    if (!(given & 1U << FIELD_TYPE))
        return error_set(err, ERROR_INVALID,
                         "a light needs a type: directional, point, spot or area");
    const char *type = light_table[FIELD_TYPE].words[light->type];
    unsigned foreign = given & ~fields_of_type[light->type];
    const char *article = light->type == LIGHT_AREA ? "an" : "a";
    if (foreign)
        return error_set(err, ERROR_INVALID, "%s %s light has no %s", article, type,
                         light_table[__builtin_ctz(foreign)].name);
    if (!complete_size(light, given, err))
        return false;
    if (light->type == LIGHT_DIRECTIONAL) {
        light->by_angles = (given & ANGLES) != 0;
        return light->by_angles != ((given & DIRECTION) != 0) ||
               error_set(err, ERROR_INVALID,
                         "a directional light needs either a direction or azimuth and elevation");
    }
    if (!(given & POSITION))
        return error_set(err, ERROR_INVALID, "%s %s light needs a position", article, type);
    return light->type == LIGHT_POINT ||
           (complete_aim(fields, given, err) && complete_cone(light, given, err));
}

static bool read_light(json_t *object, struct extra_light *light, struct error *err)
{
    struct light_fields fields = {0};
    param_set_initial(light_table, FIELD_COUNT, &fields);
    unsigned given = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value)
    {
        const struct param *field = param_find(light_table, FIELD_COUNT, name, strlen(name), err);
        if (!field || !param_read_json(field, value, &fields, err))
            return false;
        given |= 1U << (field - light_table);
    }
    if (!complete_light(&fields, given, err))
        return false;
    *light = fields.light;
    return true;
}

bool lights_read_json(const json_t *list, struct extra_lights *lights, struct error *err)
{
    const struct param *param = &param_table[PARAM_LIGHTS];
    if (!json_is_array(list) || json_array_size(list) > EXTRA_LIGHT_LIMIT) {
        char range[RANGE_TEXT_SIZE];
        param_range_text(param, range);
        return error_set_field(err, param->name, "lights must be %s", range);
    }
    lights->count = (int)json_array_size(list);
    for (int i = 0; i < lights->count; i++) {
        struct error cause;
        if (!read_light(json_array_get(list, (size_t)i), &lights->items[i], &cause))
            return error_set_field(err, param->name, "lights[%d]: %s", i, cause.message);
    }
    return true;
}

bool lights_read_text(const char *text, size_t size, struct extra_lights *lights, struct error *err)
{
    json_error_t fault;
    json_t *list = json_text_parse(text, size, &fault);
    if (!list)
        return error_set_field(err, "lights", "lights must be a JSON array: %s", fault.text);
    bool read = lights_read_json(list, lights, err);
    json_decref(list);
    return read;
}

static void write_light(const struct extra_light *light, FILE *out)
{
    struct light_fields fields = {.light = *light};
    unsigned shown = fields_of_type[light->type] & ~(unsigned)TARGET &
                     ~(unsigned)(light->by_angles ? DIRECTION : ANGLES);
    for (int id = 0; id < FIELD_COUNT; id++) {
        if (!(shown >> id & 1))
            continue;
        const struct param *field = &light_table[id];
        char text[VALUE_TEXT_SIZE];
        param_write_text(field, &fields, text);
        fprintf(out, "%c\"%s\":", id == FIELD_TYPE ? '{' : ',', field->name);
        if (strchr(text, ','))
            fprintf(out, "[%s]", text);
        else
            fprintf(out,
                    param_number_count(field) == 1 || field->kind == KIND_BOOLEAN ? "%s" : "\"%s\"",
                    text);
    }
    fputc('}', out);
}

char *lights_write_text(const struct extra_lights *lights)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputc('[', out);
    for (int i = 0; i < lights->count; i++) {
        fputs(i ? "," : "", out);
        write_light(&lights->items[i], out);
    }
    fputc(']', out);
    bool failed = ferror(out) != 0;
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
