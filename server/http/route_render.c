#include <math.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "renderer/params/query.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/schedule/produce.h"
#include "server/text.h"
#include "server/version.h"

enum { HEADER_TEXT_SIZE = 80 * (TIMING_COUNT + TIMED_PASS_LIMIT) };

static bool read_request(const struct exchange *exchange, struct frame_request *request,
                         struct error *err)
{
    frame_request_init(request);
    bool has_json = strcmp(exchange->method, "POST") == 0 && exchange->body.size > 0;
    return frame_request_set_query(request, exchange->target.query, err) &&
           (!has_json ||
            frame_request_set_json(request, exchange->body.data, exchange->body.size, err)) &&
           frame_request_check(request, err) && produce_file_check(request, err);
}

/* A hash of all that the bytes depend on, each part with its terminator. */
static uint64_t image_hash(const struct exchange *exchange, const struct catalog_hold *hold)
{
    const struct gpu_info *device = renderer_status(exchange->service->renderer).device;
    const char *const parts[] = {build_id, device->name, hold->scene_version, hold->env_version,
                                 (const char *)exchange->query.data};
    uint64_t hash = device->driver_version;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (size_t at = 0, size = strlen(parts[i]); at <= size; at++)
            hash = hash_word(hash, (uint8_t)parts[i][at]);
    return hash;
}

/* A 304 may state only the image's true length, and without a length its connection must close.
 * So the sizes of recent images are kept: a slot has the top of the hash above the size. */
static atomic_uint_fast64_t *size_slot(const struct exchange *exchange, uint64_t hash)
{
    return &exchange->service->image_sizes[hash % COUNT_OF(exchange->service->image_sizes)];
}

static void keep_size(const struct exchange *exchange, uint64_t hash)
{
    if (exchange->reply_size <= UINT32_MAX)
        *size_slot(exchange, hash) = hash >> 32 << 32 | exchange->reply_size;
}

static size_t known_size(const struct exchange *exchange, uint64_t hash)
{
    uint64_t slot = *size_slot(exchange, hash);
    return slot >> 32 == hash >> 32 ? slot & UINT32_MAX : 0;
}

static size_t append_timing(char *text, size_t size, const char *prefix, const char *name,
                            double ms)
{
    char duration[MS_TEXT_SIZE];
    return size + (size_t)snprintf(text + size, HEADER_TEXT_SIZE - size, "%s%s%.40s;dur=%s",
                                   size ? ", " : "", prefix, name, text_of_ms(ms, duration));
}

static void report_timing(struct exchange *exchange, const struct production_report *report)
{
    double *ms = exchange->timing_ms;
    ms[TIMING_QUEUE] += report->queue + report->gpu.phases[PHASE_PREPARE];
    ms[TIMING_SPLAT] = report->gpu.phases[PHASE_SPLAT];
    ms[TIMING_SHADE] = report->gpu.phases[PHASE_SHADE];
    ms[TIMING_ENCODE] = report->gpu.phases[PHASE_ENCODE] + report->host_encode;
    ms[TIMING_TOTAL] = clock_ms() - exchange->started;
    exchange->rendered = true;
    metrics_observe(&exchange->service->metrics, ms);
    exchange->user->gpu_microseconds +=
        (uint64_t)llround((report->gpu.phases[PHASE_PREPARE] + report->gpu.phases[PHASE_SPLAT] +
                           report->gpu.phases[PHASE_SHADE] + report->gpu.phases[PHASE_ENCODE]) *
                          1e3);

    char text[HEADER_TEXT_SIZE];
    size_t size = 0;
    for (int stage = 0; stage < TIMING_COUNT; stage++)
        size = append_timing(text, size, "", timing_names[stage], ms[stage]);
    for (size_t i = 0; i < report->gpu.pass_count; i++)
        size = append_timing(text, size, "pass.", report->gpu.passes[i].name,
                             report->gpu.passes[i].ms);
    reply_header(exchange, "Server-Timing", text);
}

static bool reply_image(struct exchange *exchange, const struct frame_request *request,
                        const struct catalog_hold *hold, char notice[NOTICE_SIZE],
                        struct error *err)
{
    const char *profile = exchange->headers[HEADER_PROFILE];
    struct production production = {.renderer = exchange->service->renderer,
                                    .request = request,
                                    .info = hold->info,
                                    .cameras = hold->cameras,
                                    .scene = hold->scene,
                                    .env = hold->env,
                                    .time_passes = profile && strcasecmp(profile, "passes") == 0,
                                    .ticket = &exchange->ticket};
    struct image_file file;
    struct production_report report;
    if (!produce_file(&production, &file, &report, err))
        return false;
    struct reply_body content = {image_formats[request->params.format].media_type, file.data,
                                 file.size, file.allocation, file.release};
    if (!reply_content(exchange, MHD_HTTP_OK, content, err))
        return false;
    report_timing(exchange, &report);
    notice_add(notice, report.notice);
    return true;
}

/* Says what GET would, short of drawing. */
static bool reply_to_head(struct exchange *exchange, const struct frame_request *request,
                          const struct catalog_hold *hold, struct error *err)
{
    struct frame_params params;
    struct frame frame;
    frame_request_at(request, 0, &params);
    if (!frame_resolve(&params, hold->info, hold->cameras, &frame, err) ||
        !reply_without_body(exchange, MHD_HTTP_OK, 0, err))
        return false;
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, image_formats[params.format].media_type);
    return true;
}

static bool answer(struct exchange *exchange, struct frame_request *request,
                   const struct catalog_hold *hold, struct error *err)
{
    if (!frame_request_finish(request, hold->scene_id, err) ||
        !frame_request_query(request, &exchange->query, err))
        return false;
    uint64_t hash = image_hash(exchange, hold);
    struct etag etag = etag_of_hash(hash);
    bool is_cached = false;
    if (!reply_check_conditions(exchange, &etag, &is_cached, err))
        return false;

    char notice[NOTICE_SIZE] = "";
    notice_add(notice, hold->notice);
    bool replied;
    if (is_cached)
        replied =
            reply_without_body(exchange, MHD_HTTP_NOT_MODIFIED, known_size(exchange, hash), err);
    else if (strcmp(exchange->method, "HEAD") == 0)
        replied = reply_to_head(exchange, request, hold, err);
    else if ((replied = reply_image(exchange, request, hold, notice, err)))
        keep_size(exchange, hash);
    if (!replied)
        return false;
    reply_etag(exchange, &etag);
    text_make_ascii(notice);
    text_make_printable(notice);
    if (notice[0])
        reply_header(exchange, "Relightd-Notice", notice);
    return true;
}

bool route_render(struct exchange *exchange, struct error *err)
{
    struct frame_request request;
    if (!read_request(exchange, &request, err))
        return false;

    struct catalog *catalog = exchange->service->catalog;
    struct catalog_query query = catalog_query_of(&request.params);
    struct catalog_hold hold;
    double start = clock_ms();
    if (!exchange_acquire(exchange, query, &hold, err))
        return false;
    exchange->timing_ms[TIMING_LOAD] = clock_ms() - start;
    bool replied = answer(exchange, &request, &hold, err);
    catalog_release(catalog, &hold);
    return replied;
}
