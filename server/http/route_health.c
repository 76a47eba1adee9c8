#include <string.h>

#include "server/http/reply.h"
#include "server/http/routes.h"

static bool reply_word(struct exchange *exchange, const char *word, struct error *err)
{
    struct reply_body content = {"text/plain; charset=utf-8", word, strlen(word), NULL, NULL};
    return reply_content(exchange, MHD_HTTP_OK, content, err);
}

bool route_health(struct exchange *exchange, struct error *err)
{
    return reply_word(exchange, "ok\n", err);
}

bool route_ready(struct exchange *exchange, struct error *err)
{
    return service_check_ready(exchange->service, err) && reply_word(exchange, "ready\n", err);
}
