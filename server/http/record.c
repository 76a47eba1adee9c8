#include "server/http/record.h"

#include <math.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "server/http/routes.h"
#include "server/log.h"
#include "server/text.h"

/* As nginx has it. Never sent. */
enum { STATUS_CLIENT_GONE = 499, LOGGED_TEXT_LIMIT = 2048 };

/* A token that a slip such as "/v1/render&token=..." puts in the wrong place is still a secret. */
static json_t *redacted(const char *text)
{
    static const char *const marks[] = {"token=", "token%3D"};
    char shown[LOGGED_TEXT_LIMIT];
    snprintf(shown, sizeof shown, "%s", text);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        char *mark = strcasestr(shown, marks[i]);
        if (mark)
            mark[strlen(marks[i])] = '\0';
    }
    return text_to_json(shown);
}

static json_t *milliseconds(double ms)
{
    return json_real(round(ms * 1e3) / 1e3);
}

static void log_exchange(const struct exchange *exchange, unsigned status)
{
    json_t *line = json_pack(
        "{s:s,s:s,s:s*,s:o,s:o,s:i,s:I,s:o}", "id", exchange->id, "peer", exchange->peer->address,
        "user", exchange->user ? exchange->user->name : NULL, "method",
        text_to_json(exchange->method), "path",
        redacted(exchange->target.path ? exchange->target.path : ""), "status", status, "bytes",
        (json_int_t)exchange->reply_size, "ms", milliseconds(clock_ms() - exchange->started));
    if (exchange->query.size > 0)
        json_object_set_new(line, "query", redacted((const char *)exchange->query.data));
    if (exchange->rendered) {
        const double *ms = exchange->stage_ms;
        json_object_set_new(line, "queue_ms", milliseconds(ms[STAGE_QUEUE]));
        json_object_set_new(line, "gpu_ms", milliseconds(ms[STAGE_SPLAT] + ms[STAGE_SHADE]));
    }
    if (exchange->err.kind != ERROR_NONE)
        json_object_set_new(line, "error", redacted(exchange->err.message));
    log_record(status >= 500 ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, line);
}

void record_exchange(struct exchange *exchange, bool delivered)
{
    bool has_gone = !delivered || exchange->err.kind == ERROR_CANCELLED;
    unsigned status = has_gone ? STATUS_CLIENT_GONE : exchange->status;
    struct metrics *metrics = &exchange->service->metrics;
    metrics->requests[exchange->route ? (size_t)(exchange->route - routes) : route_count][status]++;
    if (!has_gone)
        metrics->reply_bytes += exchange->reply_size;
    if (exchange->user)
        exchange->user->requests++;
    log_exchange(exchange, status);
}
