#include "renderer/params/request.h"

#include <pthread.h>
#include <string.h>

#include "renderer/base/geometry.h"
#include "renderer/base/json_parse.h"
#include "renderer/base/json_text.h"
#include "renderer/base/numbers.h"
#include "renderer/camera/lens.h"
#include "renderer/params/lists.h"
#include "renderer/params/param_value.h"
#include "renderer/params/rules.h"

enum { SWEEP_TURN_LIMIT = 1000, MILLIONS_OF_VALUES = 1 };

static struct frame_params initial_params;

static void fill_initial_params(void)
{
    param_set_initial(param_table, PARAM_COUNT, &initial_params);
}

const struct frame_params *frame_params_initial(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_initial_params);
    return &initial_params;
}

void frame_request_init(struct frame_request *request)
{
    memset(request, 0, offsetof(struct frame_request, params));
    frame_params_copy(&request->params, frame_params_initial());
}

void frame_request_free(struct frame_request *request)
{
    json_decref(request->keys);
    request->keys = NULL;
}

static enum param_id id_of(const struct param *param)
{
    return (enum param_id)(param - param_table);
}

static bool refuse_repeat(const struct param *param, struct error *err)
{
    return error_set_field(err, param->name, "%s is given more than once", param->name);
}

static const struct param *mark_given(struct frame_request *request, const char *name,
                                      size_t name_size, struct error *err)
{
    const struct param *param = param_find(param_table, PARAM_COUNT, name, name_size, err);
    if (!param)
        return NULL;
    if (param_given(&request->params, id_of(param))) {
        refuse_repeat(param, err);
        return NULL;
    }
    request->params.given[id_of(param)] = request->named[id_of(param)] = true;
    return param;
}

/* What a row may take beyond its own range: an end of a sweep that turns on and on, and a field of
 * view, which check_fov() holds to the lens once that is known. */
static struct param widened(const struct param *param, bool is_range)
{
    struct param wide = *param;
    if (is_range && param->wraps) {
        wide.max = SWEEP_TURN_LIMIT * 2 * M_PI;
        wide.min = -wide.max;
    }
    if (id_of(param) == PARAM_FOV)
        wide.max = 2 * M_PI;
    return wide;
}

static bool read_value(struct frame_request *request, const struct param *param, const char *text,
                       size_t size, bool is_range, struct error *err)
{
    const struct param wide = widened(param, is_range);
    return param_read_text(&wide, text, size, &request->params, err) ||
           param_read_text(param, text, size, &request->params, err); /* for its words */
}

static bool set_range(struct frame_request *request, const struct param *param, const char *text,
                      size_t size, size_t split, struct error *err)
{
    enum param_id id = id_of(param);
    if (id == PARAM_FRAMES || id == PARAM_FRAME || param->step > 0)
        return error_set_field(err, param->name, "%s cannot be a range", param->name);
    const char *end = text + split + 2;
    size_t end_size = size - split - 2;
    if (end_size > 0 && end[0] == '.')
        return error_set_field(err, param->name,
                               "a range of %s has two dots between whole values, as in 0..0.5",
                               param->name);
    if (!read_value(request, param, end, end_size, true, err))
        return false;
    param_get_numbers(param, &request->params, request->range_ends[id]);
    request->ranged[id] = true;
    return read_value(request, param, text, split, true, err);
}

static bool set_keys(struct frame_request *request, json_t *list, struct error *err)
{
    if (json_array_size(list) < 1 || json_array_size(list) > KEY_LIMIT) {
        char range[RANGE_TEXT_SIZE];
        param_range_text(&param_table[PARAM_KEYS], range);
        return error_set_field(err, "keys", "keys must be %s", range);
    }
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_object(json_array_get(list, i)))
            return error_set_field(err, "keys", "keys[%zu] must be an object of parameters", i);
    request->keys = json_incref(list);
    return true;
}

/* Parsed JSON takes many times the memory of its text. */
static bool check_json_size(const void *text, size_t size, struct error *err)
{
    if (size > REQUEST_JSON_LIMIT)
        return error_set(err, ERROR_TOO_LARGE, "the JSON is over the limit of %d MiB",
                         REQUEST_JSON_LIMIT >> 20);
    if (json_check_value_count(text, size, MILLIONS_OF_VALUES, err))
        return true;
    err->kind = ERROR_TOO_LARGE;
    return false;
}

static bool set_array(struct frame_request *request, const struct param *param, json_t *list,
                      struct error *err)
{
    return param->kind == KIND_KEYS ? set_keys(request, list, err)
                                    : list_read(param, list, &request->params, err);
}

static bool set_array_text(struct frame_request *request, const struct param *param,
                           const char *text, size_t size, struct error *err)
{
    if (!check_json_size(text, size, err))
        return false;
    json_error_t fault;
    json_t *list = json_text_parse(text, size, &fault);
    if (!list)
        return error_set_field(err, param->name, "%s must be a JSON array: line %d, column %d: %s",
                               param->name, fault.line, fault.column, fault.text);
    bool set = set_array(request, param, list, err);
    json_decref(list);
    return set;
}

static bool set_text(struct frame_request *request, const struct param *param, const char *text,
                     size_t size, struct error *err)
{
    if (param_is_json(param))
        return set_array_text(request, param, text, size, err);
    if (id_of(param) == PARAM_CAMERA && size == 3 && strncasecmp(text, "all", size) == 0) {
        request->has_all_cameras = true;
        return true;
    }
    const char *dots = param_number_count(param) ? memmem(text, size, "..", 2) : NULL;
    if (dots)
        return set_range(request, param, text, size, (size_t)(dots - text), err);
    return read_value(request, param, text, size, false, err);
}

bool frame_request_set(struct frame_request *request, const char *name, size_t name_size,
                       const char *value, size_t value_size, struct error *err)
{
    const struct param *param = mark_given(request, name, name_size, err);
    return param && set_text(request, param, value ? value : "", value ? value_size : 0, err);
}

static bool set_member(struct frame_request *request, const char *name, json_t *value,
                       struct error *err)
{
    const struct param *param = mark_given(request, name, strlen(name), err);
    if (!param)
        return false;
    if (json_is_string(value))
        return set_text(request, param, json_string_value(value), json_string_length(value), err);
    if (param_is_json(param))
        return set_array(request, param, value, err);
    const struct param wide = widened(param, false);
    return param_read_json(&wide, value, &request->params, err) ||
           param_read_json(param, value, &request->params, err);
}

/* jansson stops at a repeated key, a NaN or 1e999 without naming the member: it is the last
 * string before that place. A name inside a light, an object or a key is not the request's, so
 * such a fault is told by its place, as one of syntax is. */
static bool refuse_json(const char *body, size_t size, const json_error_t *fault, struct error *err)
{
    size_t stop = min_u64((size_t)fault->position, size);
    const char *close = stop ? memrchr(body, '"', stop) : NULL;
    const char *open = close ? memrchr(body, '"', (size_t)(close - body)) : NULL;
    const struct param *param =
        open && json_object_depth(body, stop) == 1
            ? param_find(param_table, PARAM_COUNT, open + 1, (size_t)(close - open - 1), err)
            : NULL;
    if (param && json_error_code(fault) == json_error_duplicate_key)
        return refuse_repeat(param, err);
    if (param && (json_error_code(fault) == json_error_numeric_overflow ||
                  json_fault_is_non_finite(body, size, fault))) {
        char range[RANGE_TEXT_SIZE];
        param_range_text(param, range);
        return error_set_field(err, param->name,
                               "the body is not valid JSON after \"%s\", which must be %s: %s",
                               param->name, range, fault->text);
    }
    return error_set(err, ERROR_INVALID, "the body is not a JSON object: line %d, column %d: %s",
                     fault->line, fault->column, fault->text);
}

bool frame_request_set_members(struct frame_request *request, json_t *object, struct error *err)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value)
    {
        if (!set_member(request, name, value, err))
            return false;
    }
    return true;
}

bool frame_request_set_json(struct frame_request *request, const void *body, size_t size,
                            struct error *err)
{
    if (!check_json_size(body, size, err))
        return false;
    json_error_t fault;
    json_t *root = json_text_parse(body, size, &fault);
    if (!root)
        return refuse_json(body, size, &fault, err);
    bool set = json_is_object(root)
                   ? frame_request_set_members(request, root, err)
                   : error_set(err, ERROR_INVALID, "the body must be a JSON object of parameters");
    json_decref(root);
    return set;
}

bool frame_request_count_cameras(struct frame_request *request, size_t count, struct error *err)
{
    if (!request->has_all_cameras)
        return true;
    if (count < 1 || count > SWEEP_FRAME_LIMIT)
        return error_set_field(err, "camera",
                               "camera=all needs 1 to %d cameras, and this scene has %zu",
                               SWEEP_FRAME_LIMIT, count);
    request->has_all_cameras = false;
    request->ranged[PARAM_CAMERA] = request->params.given[PARAM_FRAMES] = true;
    request->range_ends[PARAM_CAMERA][0] = (double)count;
    request->params.frames = (int)count;
    return true;
}

/* 0 where there is no sweep, and 1 for cameras that have yet to be counted. */
static int sweep_length(const struct frame_request *request)
{
    if (param_given(&request->params, PARAM_FRAMES))
        return request->params.frames;
    return request->keys ? (int)json_array_size(request->keys) : request->has_all_cameras;
}

const char *frame_request_first_range(const struct frame_request *request)
{
    for (int id = 0; id < PARAM_COUNT; id++)
        if (request->ranged[id])
            return param_table[id].name;
    return NULL;
}

static bool check_fov(const struct frame_request *request, struct error *err)
{
    const struct param *param = &param_table[PARAM_FOV];
    double widest = fmax(request->params.fov,
                         request->ranged[PARAM_FOV] ? request->range_ends[PARAM_FOV][0] : 0);
    if (widest <= param->max || lens_measures_angles(request->params.lens))
        return true;
    char radians[RANGE_TEXT_SIZE], degrees[RANGE_TEXT_SIZE];
    param_range_text(param, radians);
    param_degrees_text(param, degrees);
    return error_set_field(err, param->name,
                           "fov must be %s, that is %s, unless lens is fisheye or equirect",
                           radians, degrees);
}

static bool check_background(const struct frame_params *params, struct error *err)
{
    if (!param_given(params, PARAM_BACKGROUND))
        return true;
    if (params->background.kind == BACKGROUND_TRANSPARENT && params->format == FORMAT_JPEG)
        return error_set_field(err, "background",
                               "background=transparent conflicts with format=jpeg, which has no "
                               "alpha: use png or a colour");
    if (params->background.kind == BACKGROUND_ENV && !param_given(params, PARAM_ENV))
        return error_set_field(err, "background",
                               "background=env needs a map: add env, as in env=studio");
    return true;
}

static bool check_sweep(const struct frame_request *request, struct error *err)
{
    const struct frame_params *params = &request->params;
    if (request->has_all_cameras)
        return !(param_given(params, PARAM_FRAMES) || request->keys) ||
               error_set_field(err, "camera", "camera=all is a sweep of its own: leave out %s",
                               request->keys ? "keys" : "frames");
    int length = sweep_length(request);
    bool has_frames = length > 0;
    const char *range = frame_request_first_range(request);
    if (range && !has_frames)
        return error_set_field(err, range, "%s is a range, which needs frames, as in frames=60",
                               range);
    if (params->frame > 0 && !has_frames)
        return error_set_field(err, "frame", "frame needs frames, the length of the sweep");
    if (has_frames && params->frame >= length)
        return error_set_field(err, "frame", "frame must be from 0 to %d with frames=%d, not %d",
                               length - 1, length, params->frame);
    return true;
}

static bool check_layers(const struct frame_params *params, struct error *err)
{
    return !params->layers || params->format == FORMAT_NPZ || params->format == FORMAT_EXR ||
           error_set_field(err, "layers", "layers needs format=npz or format=exr");
}

bool frame_request_finish(struct frame_request *request, const char *default_scene,
                          struct error *err)
{
    const struct frame_params *params = &request->params;
    if (default_scene && !param_given(params, PARAM_SCENE) &&
        !frame_request_set(request, "scene", strlen("scene"), default_scene, strlen(default_scene),
                           err))
        return false;
    if (request->ranged[PARAM_CROP] && !param_check_crop(request->range_ends[PARAM_CROP], err))
        return false;
    return params_check_conflicts(params, err) && check_fov(request, err) &&
           check_background(params, err) && check_sweep(request, err) &&
           check_layers(params, err) && param_check_crop(params->crop, err);
}

bool frame_request_check(const struct frame_request *request, struct error *err)
{
    struct frame_request trial;
    memcpy(&trial, request, offsetof(struct frame_request, params));
    frame_params_copy(&trial.params, &request->params);
    trial.params.given[PARAM_ENV] = true;
    if (!param_given(&trial.params, PARAM_LENS))
        trial.params.lens = LENS_FISHEYE; /* which takes any fov */
    return frame_request_finish(&trial, NULL, err);
}

bool frame_request_is_sweep(const struct frame_request *request)
{
    return sweep_length(request) > 0 && !param_given(&request->params, PARAM_FRAME);
}

int frame_request_count(const struct frame_request *request)
{
    return frame_request_is_sweep(request) ? sweep_length(request) : 1;
}

static void advance(const struct param *param, const double *ends, int step, int steps,
                    struct frame_params *params)
{
    double numbers[VALUE_NUMBER_LIMIT] = {0};
    param_get_numbers(param, params, numbers);
    for (size_t i = 0; i < param_number_count(param); i++) {
        double travel = (ends[i] - numbers[i]) * step / steps;
        numbers[i] += param->kind == KIND_INTEGER ? trunc(travel) : travel;
    }
    if (param->wraps && fabs(numbers[0]) > param->max)
        numbers[0] = fmod(numbers[0], 2 * M_PI);
    if (param->kind == KIND_POSE) {
        /* A blend of two rotations is none. Where it is flat, frame_resolve() refuses it. */
        struct m3 axes = pose_axes(numbers);
        if (axes_straighten(&axes))
            pose_store(numbers, axes, pose_position(numbers));
    }
    param_put_numbers(param, numbers, params);
}

void frame_request_at(const struct frame_request *request, int index, struct frame_params *params)
{
    frame_params_copy(params, &request->params);
    int step = params->frame + index;
    for (int id = 0; id < PARAM_COUNT; id++)
        if (request->ranged[id] && (step > 0 || param_table[id].wraps))
            advance(&param_table[id], request->range_ends[id], step, sweep_length(request), params);
    params->given[PARAM_FRAMES] = params->given[PARAM_FRAME] = params->given[PARAM_KEYS] = false;
    params->frames = params->frame = 0;
}
