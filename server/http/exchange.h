/* One request and its reply. One thread at a time has it: the one that runs its shard, or the one
 * that runs its job while the connection is suspended. */
#pragma once

#include <microhttpd.h>

#include "renderer/base/bytes.h"
#include "server/http/service.h"
#include "server/http/shard.h"
#include "server/http/target.h"

enum { REQUEST_ID_SIZE = 65 };

enum header {
    HEADER_AUTHORIZATION,
    HEADER_CONTENT_LENGTH,
    HEADER_HOST,
    HEADER_TRANSFER_ENCODING,
    HEADER_ACCEPT_ENCODING,
    HEADER_ACCESS_CONTROL_REQUEST_METHOD,
    HEADER_CONTENT_RANGE,
    HEADER_EXPECT,
    HEADER_IF_MATCH,
    HEADER_IF_NONE_MATCH,
    HEADER_ORIGIN,
    HEADER_PROFILE,
    HEADER_REQUEST_ID,
    HEADER_COUNT,
};

struct exchange;

/* On success the last step of a route has made a reply. */
typedef bool exchange_step(struct exchange *exchange, struct error *err);

struct exchange {
    struct service *service;
    struct shard *shard;
    struct MHD_Connection *connection;
    struct peer *peer;
    double started;
    char id[REQUEST_ID_SIZE];

    char method[16];
    struct target target;
    const char *headers[HEADER_COUNT]; /* NULL where absent */
    uint64_t declared_size;            /* of the body; 0 if it comes in chunks */
    const struct route *route;         /* NULL if none matches */
    struct user *user;                 /* NULL on open routes */
    struct ticket ticket;

    enum { PHASE_NEW, PHASE_HEAD, PHASE_BODY, PHASE_REPLY } phase;
    struct job job;
    exchange_step *step; /* what the job is to run */
    struct bytes body;
    uint64_t discarded;
    struct upload *upload;

    struct error err; /* ERROR_NONE until something fails */
    unsigned status;  /* set before a failure, it replaces the status of the error's kind */
    struct MHD_Response *response;
    size_t reply_size;
    struct bytes query; /* canonical, for the log */
    bool rendered;
    double timing_ms[TIMING_COUNT];
};

struct conditions exchange_conditions(const struct exchange *exchange);

/* Keeps the error for the reply and the log. One that has lost the device stops the service. */
void exchange_fail(struct exchange *exchange, const struct error *err);

/* These block as the catalogue's do, on the user's behalf and for as long as the client stays. */
bool exchange_acquire(struct exchange *exchange, struct catalog_query query,
                      struct catalog_hold *hold, struct error *err);
bool exchange_acquire_map(struct exchange *exchange, const char *id, struct catalog_hold *hold,
                          struct error *err);

/* NULL if memory ran out. */
struct exchange *exchange_create(struct service *service, struct shard *shard,
                                 struct MHD_Connection *connection, struct peer *peer,
                                 const char *target);
/* Takes an exchange, as a job does. */
void exchange_destroy(void *context);
