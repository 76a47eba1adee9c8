#include "server/http/timing.h"

#include <math.h>

#include "renderer/base/clock.h"
#include "server/http/reply.h"
#include "server/text.h"

enum { HEADER_TEXT_SIZE = 80 * (TIMING_COUNT + TIMED_PASS_LIMIT) };

void timing_add(struct exchange *exchange, const struct production_report *report)
{
    const double *gpu = report->gpu.phases;
    double *ms = exchange->timing_ms;
    ms[TIMING_QUEUE] += report->queue + gpu[PHASE_PREPARE];
    ms[TIMING_SPLAT] += gpu[PHASE_SPLAT];
    ms[TIMING_SHADE] += gpu[PHASE_SHADE];
    ms[TIMING_ENCODE] += gpu[PHASE_ENCODE] + report->host_encode;
    double gpu_ms = gpu[PHASE_PREPARE] + gpu[PHASE_SPLAT] + gpu[PHASE_SHADE] + gpu[PHASE_ENCODE];
    exchange->user->gpu_microseconds += (uint64_t)llround(gpu_ms * 1e3);
}

static size_t append_entry(char *text, size_t size, const char *prefix, const char *name, double ms)
{
    char duration[MS_TEXT_SIZE];
    return size + (size_t)snprintf(text + size, HEADER_TEXT_SIZE - size, "%s%s%.40s;dur=%s",
                                   size ? ", " : "", prefix, name, text_of_ms(ms, duration));
}

void timing_report(struct exchange *exchange, const struct production_report *report)
{
    double *ms = exchange->timing_ms;
    ms[TIMING_TOTAL] = clock_ms() - exchange->started;
    exchange->rendered = true;
    metrics_observe(&exchange->service->metrics, ms);

    char text[HEADER_TEXT_SIZE];
    size_t size = 0;
    for (int stage = 0; stage < TIMING_COUNT; stage++)
        size = append_entry(text, size, "", timing_names[stage], ms[stage]);
    for (size_t i = 0; i < report->gpu.pass_count; i++)
        size =
            append_entry(text, size, "pass.", report->gpu.passes[i].name, report->gpu.passes[i].ms);
    reply_header(exchange, "Server-Timing", text);
}
