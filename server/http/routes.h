/* One row defines a route for dispatch, OpenAPI and the metrics. */
#pragma once

#include "server/http/exchange.h"

enum { METHOD_LIST_SIZE = 64, ROUTE_STATUS_LIMIT = 12 };

struct route {
    const char *method;                    /* GET also answers HEAD */
    const char *path;                      /* from its first "{" on, it matches anything */
    const char *name;                      /* OpenAPI's operationId, and a label in the metrics */
    const char *summary;                   /* NULL leaves the route out of OpenAPI */
    const char *schema;                    /* of a JSON reply */
    const char *media_type;                /* of any other reply but an image */
    unsigned statuses[ROUTE_STATUS_LIMIT]; /* besides those of access and the queue */
    bool (*matches)(const char *path);     /* in place of `path`, unless NULL */

    /* For an upload: before the body, and for each batch of it but the last. Both may block. */
    exchange_step *begin, *store;
    exchange_step *answer;
    bool blocks;  /* `answer` may block */
    bool is_open; /* needs no token */
    enum catalog_kind kind;
};

extern const struct route routes[];
extern const size_t route_count;

/* Sets the exchange's route, or fails for a 404 or a 405. */
bool route_find(struct exchange *exchange, struct error *err);
/* Lists the methods that a path has, as Allow does. False if it has none. */
bool route_methods(const char *path, char methods[METHOD_LIST_SIZE]);

exchange_step route_render;
exchange_step route_list, route_scene, route_environment, route_progress;
bool route_scene_takes(enum param_id id);
exchange_step route_upload_begin, route_upload_store, route_upload_commit, route_upload_delete;
exchange_step route_openapi, route_metrics;
exchange_step route_health, route_ready;
exchange_step route_client;
bool route_client_matches(const char *path);
