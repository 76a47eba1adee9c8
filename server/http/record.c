#include "server/http/record.h"

#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/log.h"

/* As nginx has it. Never sent. */
enum { STATUS_CLIENT_GONE = 499 };

/* A token that a slip such as "/v1/render&token=..." puts in the wrong place is still a secret. */
static void log_redacted(struct log_line *line, const char *key, const char *text)
{
    static const char *const marks[] = {"token=", "token%3D"};
    char shown[LOG_TEXT_SIZE];
    snprintf(shown, sizeof shown, "%s", text);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char *mark = strcasestr(shown, marks[i]);
        if (mark)
            mark[strlen(marks[i])] = '\0';
    }
    log_text(line, key, shown);
}

static void log_exchange(const struct exchange *exchange, unsigned status)
{
    struct log_line line;
    log_begin(&line, status >= 500 ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO);
    log_text(&line, "id", exchange->id);
    log_text(&line, "peer", exchange->peer->address);
    if (exchange->user)
        log_text(&line, "user", exchange->user->name);
    log_text(&line, "method", exchange->method);
    log_redacted(&line, "path", exchange->target.path ? exchange->target.path : "");
    if (exchange->query.size > 0)
        log_redacted(&line, "query", (const char *)exchange->query.data);
    log_count(&line, "status", status);
    log_count(&line, "bytes", exchange->reply_size);
    log_ms(&line, "ms", clock_ms() - exchange->started);
    if (exchange->rendered) {
        log_ms(&line, "queue_ms", exchange->timing_ms[TIMING_QUEUE]);
        log_ms(&line, "gpu_ms",
               exchange->timing_ms[TIMING_SPLAT] + exchange->timing_ms[TIMING_SHADE]);
    }
    if (exchange->err.kind != ERROR_NONE)
        log_redacted(&line, "error", exchange->err.message);
    log_end(&line);
}

/* A streamed reply can fail after its 200 has been sent. */
static unsigned final_status(const struct exchange *exchange, bool delivered)
{
    if (exchange->err.kind == ERROR_CANCELLED)
        return STATUS_CLIENT_GONE;
    if (exchange->err.kind != ERROR_NONE && exchange->status == MHD_HTTP_OK)
        return reply_status_of(&exchange->err);
    return delivered ? exchange->status : STATUS_CLIENT_GONE;
}

void record_exchange(struct exchange *exchange, bool delivered)
{
    unsigned status = final_status(exchange, delivered);
    struct metrics *metrics = &exchange->service->metrics;
    metrics->requests[exchange->route ? (size_t)(exchange->route - routes) : route_count][status]++;
    if (status == exchange->status)
        metrics->reply_bytes += exchange->reply_size;
    if (exchange->user)
        exchange->user->requests++;
    log_exchange(exchange, status);
}
