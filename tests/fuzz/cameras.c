#include "tests/fuzz/frame_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A camera file, and after a "|" its dataparser_transforms.json. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *bar = memchr(data, '|', size);
    struct camera_text file = {data, bar ? (size_t)(bar - data) : size};
    struct camera_text dataparser = {bar ? bar + 1 : NULL, bar ? size - file.size - 1 : 0};
    struct error err;
    struct camera_set *set = camera_set_parse(
        file, (struct camera_neighbours){dataparser, size % 2, {(int)(size % 3) * 640, 480}}, &err);
    if (!set)
        return 0;
    check_cameras(set);
    camera_set_destroy(set);
    return 0;
}
