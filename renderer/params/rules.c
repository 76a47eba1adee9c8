#include "renderer/params/rules.h"

#include "renderer/base/numbers.h"
#include "renderer/params/param_value.h"

#define IDS(...) ((const enum param_id[]){__VA_ARGS__, PARAM_COUNT})

enum { WAY_LIMIT = 4 };

/* Ways of saying one thing, of which a request takes one. */
static const struct conflict {
    const enum param_id *ways[WAY_LIMIT];
    const char *advice;
} conflicts[] = {
    {{IDS(PARAM_YAW, PARAM_PITCH, PARAM_DISTANCE), IDS(PARAM_CAMERA), IDS(PARAM_CAMERA_NAME),
      IDS(PARAM_POSE)},
     "place the camera by only one of the orbit (yaw, pitch, distance), camera, camera_name and "
     "pose"},
    {{IDS(PARAM_FX, PARAM_FY), IDS(PARAM_FOV)}, "give only one of them"},
    {{IDS(PARAM_MODE), IDS(PARAM_LAYERS)}, "give only one of them"},
};

static const struct default_rule default_rules[] = {
    {.id = PARAM_MODE, .value = "combined"},
    {.id = PARAM_INTENSITY,
     .value = "0",
     .with = IDS(PARAM_ENV, PARAM_LIGHTS),
     .unless = IDS(PARAM_AZIMUTH, PARAM_ELEVATION, PARAM_LIGHT_COLOR, PARAM_LIGHT_SIZE)},
};

static bool lists(const enum param_id *list, enum param_id id)
{
    for (; list && *list != PARAM_COUNT; list++)
        if (*list == id)
            return true;
    return false;
}

static int way_of(const struct conflict *conflict, enum param_id id)
{
    for (int way = 0; way < WAY_LIMIT; way++)
        if (lists(conflict->ways[way], id))
            return way;
    return -1;
}

bool params_conflict(enum param_id a, enum param_id b)
{
    for (size_t i = 0; i < COUNT_OF(conflicts); i++) {
        int way_a = way_of(&conflicts[i], a), way_b = way_of(&conflicts[i], b);
        if (way_a >= 0 && way_b >= 0 && way_a != way_b)
            return true;
    }
    return false;
}

static const char *first_given(const struct frame_params *params, const enum param_id *list)
{
    for (; list && *list != PARAM_COUNT; list++)
        if (param_given(params, *list))
            return param_table[*list].name;
    return NULL;
}

bool params_check_conflicts(const struct frame_params *params, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(conflicts); i++) {
        const char *earlier = NULL;
        for (int way = 0; way < WAY_LIMIT; way++) {
            const char *name = first_given(params, conflicts[i].ways[way]);
            if (name && earlier)
                return error_set_field(err, name, "%s conflicts with %s: %s", name, earlier,
                                       conflicts[i].advice);
            earlier = name ? name : earlier;
        }
    }
    return true;
}

const struct default_rule *default_rule_of(enum param_id id)
{
    for (size_t i = 0; i < COUNT_OF(default_rules); i++)
        if (default_rules[i].id == id)
            return &default_rules[i];
    return NULL;
}

bool default_rule_applies_with(const struct default_rule *rule, enum param_id id)
{
    return rule->with ? lists(rule->with, id) : param_table[id].relights;
}

bool default_rule_yields_to(const struct default_rule *rule, enum param_id id)
{
    return lists(rule->unless, id);
}

bool params_ask_for_light(const struct frame_params *params)
{
    for (enum param_id id = 0; id < PARAM_COUNT; id++)
        if (param_given(params, id) && param_table[id].relights)
            return true;
    return objects_ask_for_light(&params->objects);
}

static bool applies(const struct default_rule *rule, const struct frame_params *params)
{
    if (param_given(params, rule->id) || first_given(params, rule->unless))
        return false;
    return rule->with ? first_given(params, rule->with) != NULL : params_ask_for_light(params);
}

void params_apply_default_rules(struct frame_params *params)
{
    for (size_t i = 0; i < COUNT_OF(default_rules); i++) {
        const struct default_rule *rule = &default_rules[i];
        struct error never;
        if (applies(rule, params))
            param_read_text(&param_table[rule->id], rule->value, strlen(rule->value), params,
                            &never);
    }
}

static bool is_overruled(enum param_id id, const struct frame_params *request)
{
    for (enum param_id other = 0; other < PARAM_COUNT; other++)
        if (param_given(request, other) && (other == id || params_conflict(id, other)))
            return true;
    return false;
}

static bool yields(const struct frame_params *pinned, enum param_id id,
                   const struct frame_params *request)
{
    const enum param_id *of_a_camera = IDS(PARAM_WIDTH, PARAM_HEIGHT, PARAM_FOV, PARAM_FX, PARAM_FY,
                                           PARAM_CX, PARAM_CY, PARAM_LENS, PARAM_DISTORTION);
    if (lists(of_a_camera, id) && first_given(request, IDS(PARAM_CAMERA, PARAM_CAMERA_NAME)))
        return true;
    if (lists(IDS(PARAM_WIDTH, PARAM_HEIGHT, PARAM_FX, PARAM_FY, PARAM_CX, PARAM_CY), id) &&
        first_given(request, IDS(PARAM_WIDTH, PARAM_HEIGHT)))
        return true; /* they are pixels at another size */
    if (lists(IDS(PARAM_FOV, PARAM_FX, PARAM_FY, PARAM_DISTORTION), id) &&
        param_given(request, PARAM_LENS) && request->lens != pinned->lens)
        return true;
    if (id == PARAM_AXES)
        return param_given(request, PARAM_POSE) || param_given(request, id);
    if (id == PARAM_BACKGROUND && pinned->background.kind == BACKGROUND_TRANSPARENT &&
        request->format == FORMAT_JPEG)
        return true;
    return is_overruled(id, request) || (id == PARAM_MODE && pinned->mode == MODE_CAPTURED &&
                                         applies(default_rule_of(id), request));
}

/* One side alone keeps the shape of the default size, which is here the pinned one. */
static void keep_pinned_shape(struct frame_params *params, const struct frame_params *pinned)
{
    bool has_width = param_given(params, PARAM_WIDTH);
    if (!param_given(pinned, PARAM_WIDTH) || !param_given(pinned, PARAM_HEIGHT) ||
        has_width == param_given(params, PARAM_HEIGHT) ||
        first_given(params, IDS(PARAM_CAMERA, PARAM_CAMERA_NAME)))
        return;
    double aspect = (double)pinned->width / pinned->height;
    double side = round(has_width ? params->width / aspect : params->height * aspect);
    *(has_width ? &params->height : &params->width) = (int)fmin(fmax(side, 1), FRAME_SIDE_LIMIT);
    params->given[PARAM_WIDTH] = params->given[PARAM_HEIGHT] = true;
}

static void copy_value(struct frame_params *to, const struct frame_params *from, enum param_id id)
{
    const struct param *param = &param_table[id];
    if (id == PARAM_OBJECTS)
        objects_copy(&to->objects, &from->objects);
    else
        memcpy(param_place(param, to), param_value(param, from), param_value_size(param));
    to->given[id] = from->given[id];
}

void params_take_pinned(struct frame_params *params, const struct frame_params *pinned)
{
    const struct frame_params request = *params;
    for (enum param_id id = 0; id < PARAM_COUNT; id++) {
        params->pinned[id] = param_given(pinned, id);
        if (params->pinned[id] && !yields(pinned, id, &request))
            copy_value(params, pinned, id);
    }
    keep_pinned_shape(params, pinned);
}

void params_forget(struct frame_params *params, enum param_id id)
{
    copy_value(params, frame_params_initial(), id);
}

void params_take_key(struct frame_params *params, const struct frame_params *key,
                     const bool named[PARAM_COUNT])
{
    struct frame_params pinned = *params;
    for (enum param_id id = 0; id < PARAM_COUNT; id++) {
        pinned.given[id] = param_given(params, id) && !named[id];
        if (param_given(params, id) &&
            (named[id] ? is_overruled(id, key) : yields(&pinned, id, key)))
            params_forget(params, id);
    }
    for (enum param_id id = 0; id < PARAM_COUNT; id++)
        if (param_given(key, id))
            copy_value(params, key, id);
    keep_pinned_shape(params, &pinned);
}
