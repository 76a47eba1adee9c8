#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "renderer/camera/camera_set.h"
#include "renderer/params/query.h"
#include "renderer/plan/plan.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/http/stream.h"
#include "server/http/timing.h"
#include "server/schedule/batch.h"
#include "server/schedule/remote_objects.h"
#include "server/text.h"
#include "server/version.h"

/* A streamed reply takes it over, and keeps it after the route has returned. */
struct rendering {
    struct catalog *catalog;
    struct frame_request request;
    struct catalog_hold hold;
    struct sequence sequence;
    struct batch *batch;
    struct production_report report; /* of a batch's latest piece */
    bool is_streamed;
};

static void rendering_destroy(void *context)
{
    struct rendering *rendering = context;
    batch_destroy(rendering->batch);
    sequence_close(&rendering->sequence);
    catalog_release(rendering->catalog, &rendering->hold);
    frame_request_free(&rendering->request);
    free(rendering);
}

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
    const struct gpu_info *device = renderer_device(exchange->service->renderer);
    const char *const parts[] = {build_id, device->name, hold->scene_version, hold->env_version,
                                 (const char *)exchange->query.data};
    uint64_t hash = hash_word(device->driver_version, hold->objects_digest);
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

static bool make_piece(struct exchange *exchange, void *context, struct image_file *piece,
                       struct error *err)
{
    struct rendering *rendering = context;
    bool made = batch_next(rendering->batch, piece, &rendering->report, err);
    timing_add(exchange, &rendering->report);
    return made;
}

static bool reply_batch(struct exchange *exchange, struct rendering *rendering,
                        const struct production *production, struct error *err)
{
    const struct frame_request *request = &rendering->request;
    rendering->batch = batch_create(production, frame_request_is_sweep(request), err);
    if (!rendering->batch)
        return false;
    struct stream_source source = {image_formats[request->params.format].media_type,
                                   batch_size(rendering->batch), make_piece, rendering_destroy,
                                   rendering};
    rendering->is_streamed = reply_stream(exchange, source, err);
    return rendering->is_streamed;
}

static bool reply_file(struct exchange *exchange, struct rendering *rendering,
                       const struct production *production, struct error *err)
{
    const struct frame_params *params = &rendering->request.params;
    struct image_file file;
    if (!produce_file(production, &file, &rendering->report, err))
        return false;
    timing_add(exchange, &rendering->report);
    struct reply_body content = {image_formats[params->format].media_type, file.data, file.size,
                                 file.allocation, file.release};
    return reply_content(exchange, MHD_HTTP_OK, content, err);
}

/* The first frame stands for all. */
static bool needs_transport(const struct sequence *sequence)
{
    struct frame_params params;
    struct frame frame;
    struct error ignored;
    if (!sequence_frame(sequence, 0, &params, &frame, &ignored))
        return false;
    struct frame_plan plan;
    frame_plan_make(&frame, &(struct plan_sources){.info = sequence->info}, &plan);
    return plan.instances[0].needs[DERIVED_TRANSPORT];
}

static bool reply_image(struct exchange *exchange, struct rendering *rendering, struct error *err)
{
    if (needs_transport(&rendering->sequence))
        catalog_expect_light(rendering->catalog);
    const char *profile = exchange->headers[HEADER_PROFILE];
    struct production production = {.renderer = exchange->service->renderer,
                                    .sequence = &rendering->sequence,
                                    .scene = rendering->hold.scene,
                                    .objects = &rendering->hold.objects,
                                    .env = rendering->hold.env,
                                    .time_passes = profile && strcasecmp(profile, "passes") == 0,
                                    .ticket = &exchange->ticket};
    if (!(batch_suits(&rendering->request) ? reply_batch : reply_file)(exchange, rendering,
                                                                       &production, err))
        return false;
    timing_report(exchange, &rendering->report);
    return true;
}

/* Says what GET would, short of drawing. Only a batch's length is known beforehand. */
static bool reply_to_head(struct exchange *exchange, struct rendering *rendering, struct error *err)
{
    const struct frame_request *request = &rendering->request;
    struct frame_params params;
    struct frame frame;
    if (!sequence_frame(&rendering->sequence, 0, &params, &frame, err))
        return false;
    if (batch_suits(request)) {
        rendering->batch = batch_create(&(struct production){.sequence = &rendering->sequence},
                                        frame_request_is_sweep(request), err);
        if (!rendering->batch)
            return false;
    }
    if (!reply_without_body(exchange, MHD_HTTP_OK,
                            rendering->batch ? batch_size(rendering->batch) : 0, err))
        return false;
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, image_formats[params.format].media_type);
    return true;
}

static bool answer(struct exchange *exchange, struct rendering *rendering, struct error *err)
{
    struct frame_request *request = &rendering->request;
    const struct catalog_hold *hold = &rendering->hold;
    if (!frame_request_count_cameras(request, hold->cameras ? hold->cameras->count : 0, err) ||
        !frame_request_finish(request, hold->scene_id, err) ||
        !sequence_open(&rendering->sequence, request, hold->info, hold->cameras, err) ||
        !produce_sequence_check(&rendering->sequence, err) ||
        !frame_request_query(request, &exchange->query, err))
        return false;
    uint64_t hash = image_hash(exchange, hold);
    struct etag etag = etag_of_hash(hash);
    bool is_cached = false;
    if (!reply_check_conditions(exchange, &etag, &is_cached, err))
        return false;

    bool replied;
    if (is_cached)
        replied =
            reply_without_body(exchange, MHD_HTTP_NOT_MODIFIED, known_size(exchange, hash), err);
    else if (strcmp(exchange->method, "HEAD") == 0)
        replied = reply_to_head(exchange, rendering, err);
    else if ((replied = reply_image(exchange, rendering, err)))
        keep_size(exchange, hash);
    if (!replied)
        return false;
    reply_etag(exchange, &etag);
    char notice[NOTICE_SIZE] = "";
    notice_add(notice, hold->notice);
    remote_objects_of_sequence(&hold->objects, &rendering->sequence, notice);
    text_make_ascii(notice);
    text_make_printable(notice);
    if (notice[0])
        reply_header(exchange, "Relightd-Notice", notice);
    return true;
}

static bool acquire(struct exchange *exchange, struct rendering *rendering, struct error *err)
{
    double start = clock_ms();
    bool acquired =
        exchange_acquire(exchange, catalog_query_of(&rendering->request), &rendering->hold, err);
    exchange->timing_ms[TIMING_LOAD] = clock_ms() - start;
    return acquired;
}

bool route_render(struct exchange *exchange, struct error *err)
{
    struct rendering *rendering = calloc(1, sizeof *rendering);
    if (!rendering)
        return error_out_of_memory(err);
    rendering->catalog = exchange->service->catalog;
    bool replied = read_request(exchange, &rendering->request, err) &&
                   acquire(exchange, rendering, err) && answer(exchange, rendering, err);
    if (!rendering->is_streamed)
        rendering_destroy(rendering);
    return replied;
}
