#include "server/catalog/photo_size.h"

#include <png.h>
#include <turbojpeg.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/base/source.h"

/* Room for the thumbnails and profiles that come before the size. */
#define HEAD_SIZE (256 * KIB)

static struct photo_size size_in(const struct bytes *head)
{
    struct photo_size size = {0};
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&png, head->data, head->size)) {
        size = (struct photo_size){(int)png.width, (int)png.height};
        png_image_free(&png);
        return size;
    }
    tjhandle jpeg = tjInitDecompress();
    if (!jpeg)
        return size;
    int subsampling, space;
    tjDecompressHeader3(jpeg, head->data, head->size, &size.width, &size.height, &subsampling,
                        &space);
    tjDestroy(jpeg);
    return size.width > 0 && size.height > 0 ? size : (struct photo_size){0};
}

static struct photo_size size_of_file(const struct path *folder, const char *name)
{
    struct stat status;
    struct error ignored;
    int fd = path_open_in(folder, name, &status, &ignored);
    if (fd < 0)
        return (struct photo_size){0};
    struct source file;
    struct bytes head = {0};
    bool is_read = source_of_file(fd, &file, &ignored) &&
                   source_load(&file, 0, min_u64(file.size, HEAD_SIZE), &head, &ignored);
    struct photo_size size = is_read ? size_in(&head) : (struct photo_size){0};
    bytes_free(&head);
    close(fd);
    return size;
}

struct photo_size photo_size_find(const struct path *folder, const char *name)
{
    static const char *const extensions[] = {"", ".png", ".jpg", ".jpeg", ".PNG", ".JPG"};
    struct photo_size size = {0};
    for (size_t i = 0; size.width == 0 && i < COUNT_OF(extensions); i++) {
        char whole[ID_SIZE];
        snprintf(whole, sizeof whole, "%s%s", name, extensions[i]);
        size = size_of_file(folder, whole);
    }
    return size;
}
