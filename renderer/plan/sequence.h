/* The frames that a request asks for: one, a sweep, its keys, or a path through them. */
#pragma once

#include "renderer/params/request.h"
#include "renderer/plan/frame.h"

/* Threads may share it. */
struct sequence {
    const struct frame_request *request;
    const struct scene_info *info;
    const struct camera_set *cameras; /* NULL if the scene has none */
    int first, count;                 /* of the request's frames */
    struct flight *flight;            /* NULL unless it is a path */
    int width, height;                /* of a path */
};

/* For a finished request. Refuses any key that cannot be drawn. Close it even after a failure. */
bool sequence_open(struct sequence *sequence, const struct frame_request *request,
                   const struct scene_info *info, const struct camera_set *cameras,
                   struct error *err);
void sequence_close(struct sequence *sequence);

/* Some of its frames, counted from 0 again. A part is not closed. */
struct sequence sequence_part(const struct sequence *sequence, int first, int count);

/* A frame as the equivalent single request would have it, and resolved. */
bool sequence_frame(const struct sequence *sequence, int index, struct frame_params *params,
                    struct frame *frame, struct error *err);

/* The single request for one layer of such a frame, as an .npy, resolved. */
bool sequence_layer(const struct sequence *sequence, const struct frame_params *params, int mode,
                    struct frame *frame, struct error *err);
