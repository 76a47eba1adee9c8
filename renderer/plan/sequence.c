#include "renderer/plan/sequence.h"

#include "renderer/params/keys.h"
#include "renderer/plan/between.h"
#include "renderer/plan/flight.h"

static bool resolve(const struct sequence *sequence, const struct frame_params *params,
                    struct frame *frame, struct error *err)
{
    return frame_resolve(params, sequence->info, sequence->cameras, frame, err);
}

/* A video has one size, though the cameras that it passes through may not. */
static bool keep_size(const struct sequence *sequence, struct frame_params *params,
                      struct frame *frame, struct error *err)
{
    bool has_width = frame->camera.width == sequence->width;
    bool has_height = frame->camera.height == sequence->height;
    if (sequence->width == 0 || (has_width && has_height))
        return true;
    bool is_of_width = !has_width && param_given(params, PARAM_WIDTH);
    if (is_of_width || (!has_height && param_given(params, PARAM_HEIGHT))) {
        const char *side = is_of_width ? "width" : "height";
        return error_set_field(err, side, "%s cannot change along a path, which starts at %dx%d",
                               side, sequence->width, sequence->height);
    }
    params->width = sequence->width;
    params->height = sequence->height;
    params->given[PARAM_WIDTH] = params->given[PARAM_HEIGHT] = true;
    return resolve(sequence, params, frame, err);
}

/* `params` comes from frame_request_at(), and gets the key. */
static bool resolve_key(const struct sequence *sequence, size_t key, struct frame_params *params,
                        struct frame *frame, struct error *err)
{
    return key_apply(sequence->request, key, params, err) &&
           ((resolve(sequence, params, frame, err) && keep_size(sequence, params, frame, err)) ||
            key_blame(key, err));
}

static bool survey_keys(struct sequence *sequence, size_t count, struct error *err)
{
    const struct frame_request *request = sequence->request;
    struct frame_params start;
    struct frame frames[2];
    frame_request_at(request, -request->params.frame, &start);
    for (size_t key = 0; key < count; key++) {
        struct frame_params params = start;
        struct frame *frame = &frames[key % 2];
        if (!resolve_key(sequence, key, &params, frame, err))
            return false;
        if (!sequence->flight)
            continue;
        if (key > 0 && !between_check(&frames[(key - 1) % 2], frame, err))
            return key_blame(key, err);
        sequence->width = frame->camera.width;
        sequence->height = frame->camera.height;
        flight_add(sequence->flight, frame);
    }
    if (sequence->flight)
        flight_time(sequence->flight);
    return true;
}

bool sequence_open(struct sequence *sequence, const struct frame_request *request,
                   const struct scene_info *info, const struct camera_set *cameras,
                   struct error *err)
{
    *sequence = (struct sequence){.request = request,
                                  .info = info,
                                  .cameras = cameras,
                                  .count = frame_request_count(request)};
    size_t keys = json_array_size(request->keys);
    if (keys > 1 && param_given(&request->params, PARAM_FRAMES)) {
        sequence->flight = flight_create(keys, err);
        if (!sequence->flight)
            return false;
    }
    return keys == 0 || survey_keys(sequence, keys, err);
}

void sequence_close(struct sequence *sequence)
{
    flight_destroy(sequence->flight);
    sequence->flight = NULL;
}

struct sequence sequence_part(const struct sequence *sequence, int first, int count)
{
    struct sequence part = *sequence;
    part.first += first;
    part.count = count;
    return part;
}

static bool place_on_path(const struct sequence *sequence, double share,
                          struct frame_params *params, struct error *err)
{
    struct curve_place place = flight_place(sequence->flight, share);
    const struct frame_params own = *params;
    struct frame keys[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++) {
        struct frame_params key = own;
        if (!resolve_key(sequence, place.points[i], &key, &keys[i], err))
            return false;
        if (i == CURVE_FROM)
            *params = key;
    }
    between_keys(&place, keys, sequence->info, params);
    flight_put_camera(sequence->flight, &place, params);
    return true;
}

bool sequence_frame(const struct sequence *sequence, int index, struct frame_params *params,
                    struct frame *frame, struct error *err)
{
    const struct frame_request *request = sequence->request;
    frame_request_at(request, sequence->first + index, params);
    size_t keys = json_array_size(request->keys);
    if (keys == 0)
        return resolve(sequence, params, frame, err);
    int step = request->params.frame + sequence->first + index, last = request->params.frames - 1;
    if (!sequence->flight || step == 0)
        return resolve_key(sequence, (size_t)step % keys, params, frame, err);
    if (step == last)
        return resolve_key(sequence, keys - 1, params, frame, err);
    return place_on_path(sequence, (double)step / last, params, err) &&
           resolve(sequence, params, frame, err);
}

bool sequence_layer(const struct sequence *sequence, const struct frame_params *params, int mode,
                    struct frame *frame, struct error *err)
{
    struct frame_params layer;
    frame_params_copy(&layer, params);
    layer.mode = mode;
    layer.given[PARAM_MODE] = true;
    layer.format = FORMAT_NPY;
    if (params->format == FORMAT_EXR)
        layer.dtype = DTYPE_FLOAT32;
    return resolve(sequence, &layer, frame, err);
}
