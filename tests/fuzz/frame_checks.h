/* What must hold for any request and any set of cameras that were accepted. */
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/geometry.h"
#include "renderer/camera/camera_set.h"
#include "renderer/params/param_table.h"
#include "renderer/params/query.h"
#include "renderer/plan/sequence.h"

static inline void require(bool condition)
{
    if (!condition)
        abort();
}

static const struct scene_info fuzzed_scene = {.header.up = {0, -1, 0}, .radius = 2};

static inline void check_frame(const struct frame_params *params, const struct camera_set *cameras)
{
    struct frame frame;
    struct error err;
    if (!frame_resolve(params, &fuzzed_scene, cameras, &frame, &err))
        return;
    const struct frame_camera *camera = &frame.camera;
    require(camera->width >= 1 && camera->width <= FRAME_SIDE_LIMIT);
    require(camera->height >= 1 && camera->height <= FRAME_SIDE_LIMIT);
    require(isfinite(camera->fx + camera->fy + camera->cx + camera->cy + camera->near));
    require(isfinite(v3_length(v3_load(camera->eye))) && axes_are_square(m3_load(camera->axes)));
    require(fabs(v3_length(v3_load(frame.light)) - 1) < 1e-6);
    for (int i = 0; i < params->objects.count; i++) {
        const struct object *object = &params->objects.items[i];
        require(object->scale > 0 && objects_scene_id(&params->objects, i)[0]);
        if (object_gives(object, OBJECT_MATRIX))
            require(isfinite(m3_size(m3_inverse(pose_axes(object->matrix)))));
    }
}

static inline void check_cameras(const struct camera_set *set)
{
    struct error err;
    json_t *list = camera_set_json(set);
    require(json_array_size(list) == set->count);
    json_decref(list);
    camera_set_find(set, "r_0.png", &err);

    struct frame_params params = *frame_params_initial();
    check_frame(&params, set);
    params.given[PARAM_CAMERA] = params.given[PARAM_WIDTH] = true;
    check_frame(&params, set);
}

/* Its canonical query must be accepted, and be its own canonical query. */
static inline void check_request(struct frame_request *request)
{
    struct error err;
    if (!frame_request_count_cameras(request, 3, &err) ||
        !frame_request_finish(request, "ellipsoid", &err))
        return;
    struct sequence sequence;
    struct frame_params params;
    struct frame frame;
    bool is_open = sequence_open(&sequence, request, &fuzzed_scene, NULL, &err);
    if (is_open && sequence_frame(&sequence, sequence.count / 2, &params, &frame, &err))
        check_frame(&params, NULL);
    sequence_close(&sequence);
    if (!is_open)
        return;
    if (frame_request_first_range(request) && !frame_request_is_sweep(request))
        return; /* a range of directions or poses may pass through one that is none */

    struct bytes first = {0};
    struct bytes second = {0};
    require(frame_request_query(request, &first, &err));
    frame_request_free(request);
    frame_request_init(request);
    require(frame_request_set_query(request, (const char *)first.data, &err));
    require(frame_request_finish(request, NULL, &err) &&
            frame_request_query(request, &second, &err));
    require(strcmp((const char *)first.data, (const char *)second.data) == 0);
    bytes_free(&first);
    bytes_free(&second);
}
