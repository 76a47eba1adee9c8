#include "renderer/params/lights.h"

#include "renderer/base/geometry.h"
#include "renderer/params/member.h"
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
        const double numbers[VALUE_NUMBER_LIMIT] = {way.x, way.y, way.z};
        param_put_numbers(&light_table[FIELD_DIRECTION], numbers, fields);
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

bool lights_add(struct extra_lights *lights, json_t *member, struct error *err)
{
    struct light_fields fields = {0};
    uint32_t given;
    if (!member_read(member, light_table, FIELD_COUNT, &fields, &given, err) ||
        !complete_light(&fields, given, err))
        return false;
    lights->items[lights->count++] = fields.light;
    return true;
}

bool lights_write_one(const struct extra_lights *lights, int index, FILE *out)
{
    const struct light_fields fields = {.light = lights->items[index]};
    unsigned shown = fields_of_type[fields.light.type] & ~(unsigned)TARGET &
                     ~(unsigned)(fields.light.by_angles ? DIRECTION : ANGLES);
    return member_write(light_table, shown, &fields, out);
}
