/* The members of `keys`: objects of parameters, each of which is laid over the request's own. */
#pragma once

#include "renderer/params/request.h"

/* `params` comes from frame_request_at(). What conflicts with the key gives way to it. */
bool key_apply(const struct frame_request *request, size_t index, struct frame_params *params,
               struct error *err);

/* Only what the key itself gives. */
bool key_read(const struct frame_request *request, size_t index, struct frame_params *params,
              struct error *err);

/* Says which key an error is about. Returns false. */
bool key_blame(size_t index, struct error *err);
