/* Builds a validated request, for one frame or a sweep, from text pairs or JSON. Every failure is
 * ERROR_INVALID with the parameter in `err->field`, but for a body that is too large. */
#pragma once

#include <jansson.h>
#include <stddef.h>

#include "renderer/base/bytes.h"
#include "renderer/params/params.h"

enum {
    REQUEST_JSON_LIMIT = 16 << 20,
    SMALL_JSON_LIMIT = 64 << 10, /* enough for anything but `keys` */
    KEY_LIMIT = 20000,
    SWEEP_FRAME_LIMIT = 1000000,
    RANGE_NUMBER_LIMIT = 12,
};

/* A copy borrows `keys`. */
struct frame_request {
    bool ranged[PARAM_COUNT]; /* whether it was given as a range */
    double range_ends[PARAM_COUNT][RANGE_NUMBER_LIMIT];
    bool named[PARAM_COUNT];    /* given by the request itself, and not by a scene's defaults */
    bool has_all_cameras;       /* `camera=all`, until they have been counted */
    json_t *keys;               /* an array of objects, which keys.h reads; or NULL */
    struct frame_params params; /* with each range at its start; last, as it is set apart */
};

/* Call init, then any of the setters, then finish. Free it even after a failure. */
void frame_request_init(struct frame_request *request);
void frame_request_free(struct frame_request *request);

/* Name and value are already percent-decoded and need no terminator. A bare name has a NULL value.
 * `token` is not a frame parameter: the caller leaves it out. */
bool frame_request_set(struct frame_request *request, const char *name, size_t name_size,
                       const char *value, size_t value_size, struct error *err);
/* Takes a whole percent-encoded query, such as frame_params_query() writes. */
bool frame_request_set_query(struct frame_request *request, const char *query, struct error *err);
/* Takes a JSON object. A string holds what a query would, such as "45deg" or a range. */
bool frame_request_set_json(struct frame_request *request, const void *body, size_t size,
                            struct error *err);
bool frame_request_set_members(struct frame_request *request, json_t *object, struct error *err);

/* Before finishing: makes `camera=all` a sweep of that many. */
bool frame_request_count_cameras(struct frame_request *request, size_t count, struct error *err);

/* Checks for conflicts, and names `default_scene` if the request names no scene, so that the
 * canonical query always does. */
bool frame_request_finish(struct frame_request *request, const char *default_scene,
                          struct error *err);

/* As much of that as can be known before the scene is, whose view may add a map or a lens. */
bool frame_request_check(const struct frame_request *request, struct error *err);

/* Whether it asks for a whole sweep: `frames`, `keys` or `camera=all`, with no `frame`. */
bool frame_request_is_sweep(const struct frame_request *request);
/* The first parameter that was given as a range, or NULL. */
const char *frame_request_first_range(const struct frame_request *request);
/* The length of a whole sweep, else 1. */
int frame_request_count(const struct frame_request *request);
/* Frame `index` of those, as the equivalent single request would have it but for `keys`. */
void frame_request_at(const struct frame_request *request, int index, struct frame_params *params);
