#include "tests/fuzz/frame_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame_request request;
    struct error err;
    frame_request_init(&request);
    if (frame_request_set_json(&request, data, size, &err))
        check_request(&request);
    frame_request_free(&request);
    return 0;
}
