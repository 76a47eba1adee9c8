#include "server/http/handler.h"

#include "renderer/base/numbers.h"
#include "renderer/params/request.h"
#include "server/http/access.h"
#include "server/http/head.h"
#include "server/http/record.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

/* Many clients read no reply until they have sent the whole body, so some is read and dropped. */
#define DISCARD_LIMIT (64 * MIB)
#define UPLOAD_BATCH MIB

static bool has_failed(const struct exchange *exchange)
{
    return exchange->err.kind != ERROR_NONE;
}

static void run_step(struct exchange *exchange, exchange_step *step)
{
    struct error err;
    if (!step(exchange, &err))
        exchange_fail(exchange, &err);
}

static void work(void *context)
{
    struct exchange *exchange = context;
    run_step(exchange, exchange->step);
    ticket_hold(&exchange->ticket, QUOTA_REQUESTS, 0);
    peer_expect(exchange->peer, 0);
    shard_resume(exchange->shard, exchange->connection);
}

/* Runs a step that may block. The handler is called again when it is done. */
static enum MHD_Result defer(struct exchange *exchange, exchange_step *step)
{
    exchange->step = step;
    exchange->job = (struct job){.run = work, .context = exchange};
    peer_serve(exchange->peer);
    shard_suspend(exchange->shard, exchange->connection, &exchange->job);
    return MHD_YES;
}

static enum MHD_Result send_reply(struct exchange *exchange)
{
    exchange->phase = PHASE_REPLY;
    if (has_failed(exchange))
        reply_problem(exchange);
    if (!exchange->response)
        return MHD_NO;
    reply_header(exchange, "X-Request-Id", exchange->id);
    char methods[METHOD_LIST_SIZE];
    if (exchange->status == MHD_HTTP_METHOD_NOT_ALLOWED &&
        route_methods(exchange->target.path, methods))
        reply_header(exchange, MHD_HTTP_HEADER_ALLOW, methods);
    access_add_cors_headers(exchange);
    if (exchange->service->state != SERVICE_READY)
        reply_header(exchange, MHD_HTTP_HEADER_CONNECTION, "close");
    peer_expect(exchange->peer, exchange->reply_size);
    return MHD_queue_response(exchange->connection, exchange->status, exchange->response);
}

/* A long list of keys is held in memory, so only as many may be on their way as uploads. */
static bool check_body_size(struct exchange *exchange, uint64_t size, struct error *err)
{
    if (exchange->route->begin || size <= SMALL_JSON_LIMIT)
        return true;
    if (exchange->route->answer != route_render)
        return error_set(err, ERROR_TOO_LARGE, "the body is larger than the limit of %d KiB",
                         SMALL_JSON_LIMIT >> 10);
    if (size > REQUEST_JSON_LIMIT)
        return error_set(err, ERROR_TOO_LARGE, "the body is larger than the limit of %d MiB",
                         REQUEST_JSON_LIMIT >> 20);
    return exchange->ticket.held[QUOTA_UPLOADS] > 0 ||
           ticket_admit(&exchange->ticket, QUOTA_UPLOADS, err);
}

/* All that can be refused from the head alone. */
static bool vet(struct exchange *exchange, struct error *err)
{
    if (!access_check_host(exchange, err) || !route_find(exchange, err))
        return false;
    if (!exchange->route->is_open &&
        (!access_identify(exchange, err) || !service_check_ready(exchange->service, err)))
        return false;
    return check_body_size(exchange, exchange->declared_size, err) &&
           (!exchange->route->begin || ticket_admit(&exchange->ticket, QUOTA_UPLOADS, err));
}

/* A reply on this call closes the connection, so it waits unless the body must not be read. */
static enum MHD_Result end_head(struct exchange *exchange)
{
    exchange->phase = PHASE_BODY;
    bool spare_the_body =
        exchange->headers[HEADER_EXPECT] || exchange->declared_size > DISCARD_LIMIT;
    return has_failed(exchange) && spare_the_body ? send_reply(exchange) : MHD_YES;
}

static enum MHD_Result take_head(struct exchange *exchange, const char *method)
{
    exchange->service->open_requests++;
    exchange->phase = PHASE_HEAD;
    if (!head_read(exchange, method, &exchange->err))
        return send_reply(exchange);
    if (!has_failed(exchange))
        run_step(exchange, vet);
    if (!has_failed(exchange) && exchange->route->begin)
        return defer(exchange, exchange->route->begin);
    return end_head(exchange);
}

static enum MHD_Result take_body(struct exchange *exchange, const char *data, size_t *size)
{
    /* Data that is left unread is offered again once the buffer has been stored. */
    if (!has_failed(exchange) && exchange->route->store && exchange->body.size >= UPLOAD_BATCH)
        return defer(exchange, exchange->route->store);

    peer_received(exchange->peer, *size);
    if (has_failed(exchange) ||
        !check_body_size(exchange, exchange->body.size + *size, &exchange->err) ||
        !bytes_append(&exchange->body, data, *size, &exchange->err))
        exchange->discarded += *size;
    *size = 0;
    return exchange->discarded <= DISCARD_LIMIT ? MHD_YES : MHD_NO;
}

static enum MHD_Result end_body(struct exchange *exchange)
{
    exchange->phase = PHASE_REPLY;
    if (has_failed(exchange))
        return send_reply(exchange);
    const struct route *route = exchange->route;
    if (!route->blocks)
        run_step(exchange, route->answer);
    else if (route->begin || ticket_admit(&exchange->ticket, QUOTA_REQUESTS, &exchange->err))
        return defer(exchange, route->answer);
    return send_reply(exchange);
}

enum MHD_Result handler_advance(void *unused, struct MHD_Connection *connection, const char *url,
                                const char *method, const char *version, const char *data,
                                size_t *size, void **state)
{
    (void)unused, (void)connection, (void)url, (void)version;
    struct exchange *exchange = *state;
    if (!exchange)
        return MHD_NO;
    switch (exchange->phase) {
    case PHASE_NEW:
        return take_head(exchange, method);
    case PHASE_HEAD:
        return end_head(exchange);
    case PHASE_BODY:
        return *size > 0 ? take_body(exchange, data, size) : end_body(exchange);
    default:
        return send_reply(exchange);
    }
}

void handler_complete(void *unused, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode code)
{
    (void)unused, (void)connection;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    *state = NULL;
    if (exchange->phase != PHASE_NEW)
        record_exchange(exchange, code == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    peer_rest(exchange->peer);
    /* Removing what was received of a large upload takes time. */
    exchange->job = (struct job){.run = exchange_destroy, .context = exchange};
    if (exchange->upload)
        workers_post(&exchange->service->workers, &exchange->job);
    else
        exchange_destroy(exchange);
}
