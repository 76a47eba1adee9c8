#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "server/http/assets.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "              \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

static const char *media_type_of(const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".md", "text/plain; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

static const struct asset *find_asset(const char *path)
{
    if (path[0] != '/')
        return NULL;
    for (const struct asset *asset = assets; asset->name; asset++)
        if (strcmp(asset->name, path[1] ? path + 1 : "index.html") == 0)
            return asset;
    return NULL;
}

bool route_client_matches(const char *path)
{
    return find_asset(path) != NULL;
}

/* "gzip;q=0" is a refusal. */
static bool accepts_gzip(const struct exchange *exchange)
{
    const char *codings = exchange->headers[HEADER_ACCEPT_ENCODING];
    const char *gzip = codings ? strcasestr(codings, "gzip") : NULL;
    if (!gzip)
        return false;
    const char *weight = gzip + strcspn(gzip, ",=");
    return *weight != '=' || strtod(weight + 1, NULL) > 0;
}

bool route_client(struct exchange *exchange, struct error *err)
{
    const struct asset *asset = find_asset(exchange->target.path);
    bool is_gzipped = accepts_gzip(exchange);
    struct reply_body content = {.media_type = media_type_of(asset->name),
                                 .data = is_gzipped ? asset->gzipped : asset->bytes,
                                 .size = is_gzipped ? asset->gzipped_size : asset->size};
    if (!reply_cacheable(exchange, content, err))
        return false;
    if (is_gzipped && exchange->status == MHD_HTTP_OK)
        reply_header(exchange, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
    reply_header(exchange, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT_ENCODING);
    reply_header(exchange, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
    reply_header(exchange, "Referrer-Policy", "no-referrer");
    return true;
}
