#include "server/http/exchange.h"

#include <stdlib.h>

#include "renderer/base/clock.h"

/* A request this young has not waited, and asking the kernel would only slow it. */
#define HANG_UP_GRACE_MS 2.0

static bool is_abandoned(void *context)
{
    const struct exchange *exchange = context;
    return clock_ms() - exchange->started > HANG_UP_GRACE_MS && peer_has_gone(exchange->peer);
}

struct conditions exchange_conditions(const struct exchange *exchange)
{
    return (struct conditions){exchange->headers[HEADER_IF_MATCH],
                               exchange->headers[HEADER_IF_NONE_MATCH]};
}

void exchange_fail(struct exchange *exchange, const struct error *err)
{
    exchange->err = *err;
    if (err->kind == ERROR_DEVICE)
        service_check_device(exchange->service);
}

static struct catalog_query on_behalf(struct exchange *exchange, struct catalog_query query)
{
    query.usage = &exchange->user->loads;
    query.is_abandoned = is_abandoned;
    query.context = exchange;
    return query;
}

bool exchange_acquire(struct exchange *exchange, struct catalog_query query,
                      struct catalog_hold *hold, struct error *err)
{
    query = on_behalf(exchange, query);
    return catalog_acquire_wait(exchange->service->catalog, &query, NULL, hold, err);
}

bool exchange_acquire_map(struct exchange *exchange, const char *id, struct catalog_hold *hold,
                          struct error *err)
{
    struct catalog_query query = on_behalf(exchange, (struct catalog_query){.env = id});
    return catalog_acquire_map(exchange->service->catalog, &query, hold, err);
}

struct exchange *exchange_create(struct service *service, struct shard *shard,
                                 struct MHD_Connection *connection, struct peer *peer,
                                 const char *target)
{
    struct exchange *exchange = malloc(sizeof *exchange);
    if (!exchange)
        return NULL;
    *exchange = (struct exchange){.service = service,
                                  .shard = shard,
                                  .connection = connection,
                                  .peer = peer,
                                  .started = clock_ms(),
                                  .ticket = {.scheduler = &service->scheduler,
                                             .connection = &peer->account,
                                             .is_abandoned = is_abandoned,
                                             .context = exchange}};
    target_parse(&exchange->target, target, &exchange->err);
    peer_expect(peer, 0);
    return exchange;
}

void exchange_destroy(void *context)
{
    struct exchange *exchange = context;
    upload_abort(exchange->upload);
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    for (int quota = 0; quota < QUOTA_COUNT; quota++)
        ticket_hold(&exchange->ticket, quota, 0);
    if (exchange->phase != PHASE_NEW)
        exchange->service->open_requests--;
    bytes_free(&exchange->body);
    bytes_free(&exchange->query);
    target_free(&exchange->target);
    free(exchange);
}
