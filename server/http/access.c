#include "server/http/access.h"

#include <string.h>

#include "renderer/base/numbers.h"
#include "server/http/reply.h"

#define BEARER "Bearer "
#define ORIGIN_SEPARATORS ", "

static bool is_host(const char *header, const char *name)
{
    size_t size = strlen(name);
    if (strncasecmp(header, name, size) != 0)
        return false;
    const char *port = header + size;
    return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
}

bool access_check_host(const struct exchange *exchange, struct error *err)
{
    const struct service *service = exchange->service;
    const char *header = exchange->headers[HEADER_HOST]; /* browsers always send it */
    if (!header || service->users.credential_count > 0 ||
        service->listener.reach != LISTENER_LOOPBACK)
        return true;
    const char *const names[] = {"127.0.0.1", "localhost", "[::1]", service->listener.host};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is_host(header, names[i]))
            return true;
    return error_set(err, ERROR_FORBIDDEN,
                     "with no token, Host must be localhost, 127.0.0.1 or [::1]; to use another "
                     "name, start the server with --token-file");
}

bool access_identify(struct exchange *exchange, struct error *err)
{
    /* Another scheme in the header is a proxy's own sign-in. */
    const char *header = exchange->headers[HEADER_AUTHORIZATION];
    const char *token = exchange->target.token;
    if (header && strncasecmp(header, BEARER, strlen(BEARER)) == 0)
        token = header + strlen(BEARER) + strspn(header + strlen(BEARER), " ");

    exchange->user = users_find(&exchange->service->users, token);
    if (!exchange->user)
        return error_set(
            err, ERROR_UNAUTHORIZED,
            "%s: send \"Authorization: Bearer TOKEN\", or give it in the query as token",
            token ? "this token is not known here" : "this server needs a token");
    exchange->ticket.user = &exchange->user->account;
    return true;
}

/* Moves `*list` to its next origin, and gives that one's length: 0 at the end. */
static size_t next_origin(const char **list)
{
    *list += strspn(*list, ORIGIN_SEPARATORS);
    return strcspn(*list, ORIGIN_SEPARATORS);
}

/* An address bar shows an origin with a slash after it. */
static size_t without_slash(const char *origin, size_t size)
{
    return size - (origin[size - 1] == '/');
}

bool access_check_cors_option(const char *origins, struct error *err)
{
    if (!origins || strcmp(origins, "*") == 0)
        return true;
    for (size_t size; (size = next_origin(&origins)); origins += size) {
        const char *end = origins + without_slash(origins, size);
        const char *scheme_end = memmem(origins, (size_t)(end - origins), "://", 3);
        if (!scheme_end || strcspn(scheme_end + 3, "/*") < (size_t)(end - scheme_end - 3))
            return error_set(err, ERROR_INVALID,
                             "--cors takes \"*\", or origins with no path such as "
                             "https://lab.example:8443, separated by commas; not '%.*s'",
                             (int)size, origins);
    }
    return true;
}

bool access_allows_origin(const struct exchange *exchange)
{
    const char *list = exchange->service->cors, *origin = exchange->headers[HEADER_ORIGIN];
    if (!list || !origin)
        return false;
    for (size_t size; (size = next_origin(&list)); list += size)
        if (*list == '*' || (without_slash(list, size) == strlen(origin) &&
                             strncasecmp(list, origin, strlen(origin)) == 0))
            return true;
    return false;
}

void access_add_cors_headers(struct exchange *exchange)
{
    if (exchange->service->cors)
        reply_header(exchange, "Vary", "Origin");
    if (!access_allows_origin(exchange))
        return;
    const char *origin = *exchange->service->cors == '*' ? "*" : exchange->headers[HEADER_ORIGIN];
    reply_header(exchange, "Access-Control-Allow-Origin", origin);
    reply_header(exchange, "Timing-Allow-Origin", origin);
    reply_header(exchange, "Access-Control-Expose-Headers",
                 "ETag, Server-Timing, Retry-After, Relightd-Notice, X-Request-Id");
}
