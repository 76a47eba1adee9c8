#include "tests/fuzz/frame_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *query = strndup((const char *)data, size);
    struct frame_request request;
    struct error err;
    frame_request_init(&request);
    if (query && frame_request_set_query(&request, query, &err))
        check_request(&request);
    frame_request_free(&request);
    free(query);
    return 0;
}
