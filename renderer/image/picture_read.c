#include "renderer/image/picture_read.h"

#include <string.h>
#include <turbojpeg.h>

#include "renderer/base/numbers.h"
#include "renderer/image/png_read.h"

#define FILE_LIMIT (2 * GIB)

static bool refuse_jpeg(tjhandle decoder, struct error *err)
{
    return error_set(err, ERROR_UNREADABLE, "the JPEG cannot be read: %s", tjGetErrorStr2(decoder));
}

/* Whether the marker of the image's end follows that of its last scan. */
static bool has_its_end(const struct bytes *file)
{
    for (size_t at = file->size - 1; at > 0; at--)
        if (file->data[at - 1] == 0xff && (file->data[at] == 0xd9 || file->data[at] == 0xda))
            return file->data[at] == 0xd9;
    return false;
}

/* A file that was cut short draws only a warning, and would be filled up with grey. So warnings
 * fail too, but for stray bytes between segments, which cameras write and which lose nothing. Only
 * the first warning is told, so that one may hide a cut. */
static bool check_warning(tjhandle decoder, const struct bytes *file, struct error *err)
{
    if (tjGetErrorCode(decoder) != TJERR_WARNING ||
        !strstr(tjGetErrorStr2(decoder), "extraneous bytes before marker"))
        return refuse_jpeg(decoder, err);
    return has_its_end(file) || error_set(err, ERROR_UNREADABLE, "the JPEG is cut short");
}

static bool read_jpeg(tjhandle decoder, const struct bytes *file, struct image *image,
                      struct error *err)
{
    int width = 0, height = 0, subsampling, space;
    tjDecompressHeader3(decoder, file->data, file->size, &width, &height, &subsampling, &space);
    if (width < 1 || height < 1)
        return refuse_jpeg(decoder, err);
    *image = (struct image){.kind = IMAGE_RGBA8, .width = width, .height = height, .channels = 3};
    size_t size = 4 * (size_t)width * height;
    if (!picture_check_size(image, err) || !bytes_reserve(&image->data, size, err))
        return false;
    image->data.size = size;
    return tjDecompress2(decoder, file->data, file->size, image->data.data, width, 0, height,
                         TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) == 0 ||
           check_warning(decoder, file, err);
}

static bool jpeg_decode(const struct bytes *file, struct image *image, struct error *err)
{
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return error_out_of_memory(err);
    bool decoded = read_jpeg(decoder, file, image, err);
    tjDestroy(decoder);
    return decoded;
}

static bool starts_with(const struct bytes *file, const char *mark)
{
    return file->size >= strlen(mark) && memcmp(file->data, mark, strlen(mark)) == 0;
}

static bool decode(const struct bytes *file, struct image *image, struct error *err)
{
    if (starts_with(file, "\xff\xd8"))
        return jpeg_decode(file, image, err);
    if (starts_with(file, "\x89PNG"))
        return png_decode(file->data, file->size, image, NULL, err);
    return error_set(err, ERROR_UNREADABLE,
                     file->size ? "not a PNG or JPEG file" : "the file is empty");
}

bool picture_read(const char *path, struct image *image, struct error *err)
{
    *image = (struct image){0};
    struct bytes file = {0};
    bool decoded = bytes_load(path, FILE_LIMIT, &file, err) && decode(&file, image, err);
    bytes_free(&file);
    if (!decoded)
        image_free(image);
    return decoded || error_prefix(err, "%s", path);
}
