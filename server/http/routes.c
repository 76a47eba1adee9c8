#include "server/http/routes.h"

#include <string.h>

#include "renderer/base/numbers.h"
#include "server/http/access.h"
#include "server/http/reply.h"

#define RENDER_ROUTE .path = "/v1/render", .answer = route_render, .blocks = true
#define PUT_ROUTE                                                                                  \
    .method = "PUT", .schema = "Stored", .statuses = {200, 201, 400, 412, 413, 422, 507},          \
    .begin = route_upload_begin, .store = route_upload_store, .answer = route_upload_commit,       \
    .blocks = true
#define DELETE_ROUTE                                                                               \
    .method = "DELETE", .statuses = {204, 400, 404, 412}, .answer = route_upload_delete,           \
    .blocks = true

static exchange_step route_preflight;

const struct route routes[] = {
    {RENDER_ROUTE, .method = "GET", .name = "render", .summary = "Render one image",
     .statuses = {200, 304, 400, 404, 412, 413, 422, 507}},
    {RENDER_ROUTE, .method = "POST", .name = "render_json",
     .summary = "Render one image from parameters in a JSON object",
     .statuses = {200, 400, 404, 412, 413, 422, 507}},
    {.method = "GET",
     .path = "/v1/scenes",
     .name = "list_scenes",
     .summary = "List the scenes",
     .schema = "Scenes",
     .statuses = {200, 304},
     .answer = route_list,
     .blocks = true,
     .kind = CATALOG_SCENE},
    {.method = "GET",
     .path = "/v1/scenes/{id}",
     .name = "describe_scene",
     .summary = "Describe a scene, its cameras and its defaults",
     .schema = "Scene",
     .statuses = {200, 304, 400, 404, 422, 507},
     .answer = route_scene,
     .blocks = true},
    {.method = "GET",
     .path = "/v1/progress/{id}",
     .name = "progress",
     .summary = "Say what frames of a scene are waiting for",
     .schema = "Progress",
     .statuses = {200},
     .answer = route_progress,
     .blocks = true},
    {PUT_ROUTE, .path = "/v1/scenes/uploads/{user}/{name}", .name = "store_scene",
     .summary = "Store a scene file of one's own", .kind = CATALOG_SCENE},
    {DELETE_ROUTE, .path = "/v1/scenes/uploads/{user}/{name}", .name = "remove_scene",
     .summary = "Remove a scene file of one's own", .kind = CATALOG_SCENE},
    {.method = "GET",
     .path = "/v1/environments",
     .name = "list_environments",
     .summary = "List the environment maps",
     .schema = "Environments",
     .statuses = {200, 304},
     .answer = route_list,
     .blocks = true,
     .kind = CATALOG_ENV},
    {.method = "GET",
     .path = "/v1/environments/{id}",
     .name = "describe_environment",
     .summary = "Say where a map's sun is",
     .schema = "Environment",
     .statuses = {200, 304, 404, 422, 507},
     .answer = route_environment,
     .blocks = true},
    {PUT_ROUTE, .path = "/v1/environments/uploads/{user}/{name}", .name = "store_environment",
     .summary = "Store a Radiance .hdr map of one's own", .kind = CATALOG_ENV},
    {DELETE_ROUTE, .path = "/v1/environments/uploads/{user}/{name}", .name = "remove_environment",
     .summary = "Remove a map of one's own", .kind = CATALOG_ENV},
    {.method = "GET",
     .path = "/v1/openapi.json",
     .name = "openapi",
     .summary = "This document",
     .media_type = JSON_MEDIA_TYPE,
     .statuses = {200},
     .answer = route_openapi,
     .blocks = true},
    {.method = "GET",
     .path = "/metrics",
     .name = "metrics",
     .summary = "Prometheus metrics",
     .media_type = "text/plain",
     .statuses = {200},
     .answer = route_metrics},
    {.method = "GET",
     .path = "/healthz",
     .name = "health",
     .summary = "The process is alive",
     .media_type = "text/plain",
     .statuses = {200},
     .answer = route_health,
     .is_open = true},
    {.method = "GET",
     .path = "/readyz",
     .name = "readiness",
     .summary = "The server takes work",
     .media_type = "text/plain",
     .statuses = {200, 503},
     .answer = route_ready,
     .is_open = true},
    {.method = "GET",
     .path = "/",
     .name = "client",
     .summary = "The browser client",
     .media_type = "text/html",
     .statuses = {200, 304},
     .matches = route_client_matches,
     .answer = route_client,
     .is_open = true},
    {.method = "OPTIONS",
     .path = "/{path}",
     .name = "preflight",
     .answer = route_preflight,
     .is_open = true},
};

const size_t route_count = COUNT_OF(routes);

_Static_assert(COUNT_OF(routes) < METRICS_ROUTE_LIMIT, "one more counts the requests with none");

static bool matches(const struct route *route, const char *path)
{
    if (route->matches)
        return route->matches(path);
    size_t fixed = strcspn(route->path, "{");
    return strncmp(path, route->path, fixed) == 0 && !route->path[fixed] == !path[fixed];
}

bool route_methods(const char *path, char methods[METHOD_LIST_SIZE])
{
    int size = 0;
    for (const struct route *route = routes; route < routes + route_count; route++)
        if (route->summary && matches(route, path))
            size += snprintf(methods + size, (size_t)(METHOD_LIST_SIZE - size), "%s%s%s",
                             size ? ", " : "", route->method,
                             strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
    return size > 0;
}

static bool refuse(struct exchange *exchange, struct error *err)
{
    char methods[METHOD_LIST_SIZE];
    if (!route_methods(exchange->target.path, methods))
        return error_set(err, ERROR_NOT_FOUND,
                         "there is no such route; /v1/openapi.json lists them all");
    exchange->status = MHD_HTTP_METHOD_NOT_ALLOWED;
    return error_set(err, ERROR_INVALID, "this path takes %s", methods);
}

bool route_find(struct exchange *exchange, struct error *err)
{
    const char *method = strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method;
    for (const struct route *route = routes; route < routes + route_count; route++) {
        if (strcmp(method, route->method) == 0 && matches(route, exchange->target.path)) {
            exchange->route = route;
            return true;
        }
    }
    return refuse(exchange, err);
}

static bool route_preflight(struct exchange *exchange, struct error *err)
{
    char methods[METHOD_LIST_SIZE];
    if (!exchange->headers[HEADER_ACCESS_CONTROL_REQUEST_METHOD] ||
        !route_methods(exchange->target.path, methods))
        return refuse(exchange, err);
    if (!access_allows_origin(exchange))
        return error_set(err, ERROR_FORBIDDEN,
                         "pages from this origin may not call the server; --cors allows them");
    if (!reply_empty(exchange, MHD_HTTP_NO_CONTENT, err))
        return false;
    reply_header(exchange, "Access-Control-Allow-Methods", methods);
    reply_header(
        exchange, "Access-Control-Allow-Headers",
        "Authorization, Content-Type, If-Match, If-None-Match, Relightd-Profile, X-Request-Id");
    reply_header(exchange, "Access-Control-Max-Age", "7200");
    return true;
}
