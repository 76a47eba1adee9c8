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

bool route_client(struct exchange *exchange, struct error *err)
{
    const struct asset *asset = find_asset(exchange->target.path);
    struct reply_body content = {media_type_of(asset->name), asset->bytes, asset->size, NULL, NULL};
    if (!reply_cacheable(exchange, content, err))
        return false;
    reply_header(exchange, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
    reply_header(exchange, "Referrer-Policy", "no-referrer");
    return true;
}
