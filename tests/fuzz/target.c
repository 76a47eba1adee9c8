/* A request line's target, and its query as /v1/render reads it. */
#include <stdlib.h>
#include <string.h>

#include "renderer/params/request.h"
#include "server/http/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct target target;
    struct error err;
    if (target_parse(&target, text, &err)) {
        if (strncmp(target.query, "token=", strlen("token=")) == 0 ||
            strstr(target.query, "&token="))
            abort();
        struct frame_request request;
        frame_request_init(&request);
        frame_request_set_query(&request, target.query, &err);
        frame_request_free(&request);
    }
    target_free(&target);
    free(text);
    return 0;
}
