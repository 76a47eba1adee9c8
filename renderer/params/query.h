/* The canonical query: the same text however a request was spelt or sent, and one that gives
 * exactly the same values when it is read back. It is percent-encoded ASCII with no leading "?". */
#pragma once

#include "renderer/params/request.h"

/* Both append to `query` and leave a terminator after it, which `size` does not count. */

/* For one frame: pass the result of frame_request_at(), not the resolved parameters. */
bool frame_params_query(const struct frame_params *params, struct bytes *query, struct error *err);
/* A whole sweep with its ranges, or anything with its keys; for any other request, the query of its
 * one frame. */
bool frame_request_query(const struct frame_request *request, struct bytes *query,
                         struct error *err);
