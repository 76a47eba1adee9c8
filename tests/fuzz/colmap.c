#include "tests/fuzz/frame_checks.h"
#include "tests/fuzz/scene_reader.h"

/* The file of cameras, then that of images. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct fuzz_run run = {.data = data, .size = size};
    int cameras_fd = open_part(&run, 0), images_fd = open_part(&run, 1);
    struct error err = {0};
    struct camera_set *set =
        camera_set_read_colmap(cameras_fd, images_fd, (struct camera_text){0}, &err);
    require(set || err.message[0]);
    if (set)
        check_cameras(set);
    camera_set_destroy(set);
    close(cameras_fd);
    if (images_fd >= 0)
        close(images_fd);
    return 0;
}
