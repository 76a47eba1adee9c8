/* Requests and frames from text, for tests that need no device. Every function asserts. */
#pragma once

#include "renderer/camera/camera_set.h"
#include "renderer/params/request.h"
#include "renderer/plan/frame.h"

/* With double quotes for its single ones. It lasts as long as the test. */
const char *request_quoted(const char *text);

/* `text` is a JSON body if it starts with a brace, else a query. */
bool request_try(const char *text, struct frame_request *request, struct error *err);
struct frame_request request_parse(const char *text);
/* Its canonical query, which lasts as long as the test. */
const char *request_spelling(const char *text);
/* Expects ERROR_INVALID that blames `field` and holds `words`. */
void request_expect_refusal(const char *text, const char *field, const char *words);

bool request_try_resolve(const char *text, const struct scene_info *scene,
                         const struct camera_set *cameras, struct frame *frame, struct error *err);
struct frame request_resolve(const char *text, const struct scene_info *scene,
                             const struct camera_set *cameras);

void expect_vector(const double found[3], double x, double y, double z);
