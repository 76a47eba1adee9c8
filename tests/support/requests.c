#include "tests/support/requests.h"

#include <criterion/criterion.h>
#include <math.h>

#include "renderer/params/query.h"
#include "tests/support/scratch.h"

const char *request_quoted(const char *text)
{
    char *quoted = (char *)scratch_text("%s", text);
    for (char *c = quoted; (c = strchr(c, '\''));)
        *c = '"';
    return quoted;
}

bool request_try(const char *text, struct frame_request *request, struct error *err)
{
    frame_request_init(request);
    bool set = text[0] == '{' ? frame_request_set_json(request, text, strlen(text), err)
                              : frame_request_set_query(request, text, err);
    return set && frame_request_finish(request, NULL, err);
}

struct frame_request request_parse(const char *text)
{
    struct frame_request request;
    struct error err;
    cr_assert(request_try(text, &request, &err), "%s: %s", text, err.message);
    return request;
}

const char *request_spelling(const char *text)
{
    struct frame_request request = request_parse(text);
    struct bytes query = {0};
    struct error err;
    cr_assert(frame_request_query(&request, &query, &err));
    const char *spelling = scratch_text("%s", (const char *)query.data);
    bytes_free(&query);
    return spelling;
}

void request_expect_refusal(const char *text, const char *field, const char *words)
{
    struct frame_request request;
    struct error err = {0};
    cr_expect_not(request_try(text, &request, &err), "%s was accepted", text);
    cr_expect(err.kind == ERROR_INVALID && strcmp(err.field, field) == 0 &&
                  strstr(err.message, words),
              "%s: blames \"%s\": %s", text, err.field, err.message);
}

bool request_try_resolve(const char *text, const struct scene_info *scene,
                         const struct camera_set *cameras, struct frame *frame, struct error *err)
{
    struct frame_request request = request_parse(text);
    struct frame_params params;
    frame_request_at(&request, 0, &params);
    return frame_resolve(&params, scene, cameras, frame, err);
}

struct frame request_resolve(const char *text, const struct scene_info *scene,
                             const struct camera_set *cameras)
{
    struct frame frame;
    struct error err;
    cr_assert(request_try_resolve(text, scene, cameras, &frame, &err), "%s: %s", text, err.message);
    return frame;
}

void expect_vector(const double found[3], double x, double y, double z)
{
    cr_expect_lt(fabs(found[0] - x) + fabs(found[1] - y) + fabs(found[2] - z), 1e-6,
                 "%g,%g,%g is not %g,%g,%g", found[0], found[1], found[2], x, y, z);
}
