/* JPEG files: framed round the GPU's scan, or written by libjpeg-turbo from plain pixels. */
#include "renderer/image/jpeg.h"

#include <pthread.h>
#include <string.h>
#include <turbojpeg.h>

#include "renderer/base/numbers.h"
#include "renderer/image/big_endian.h"
#include "renderer/image/encoders.h"

enum {
    QUALITY_LIMIT = 100,
    MARKER_SIZE = 2,
    SEGMENT_DATA_OFFSET = 4, /* after the marker and the length */
    START_OF_FRAME = 0xffc0,
    HUFFMAN_TABLE = 0xffc4,
    END_OF_IMAGE = 0xffd9,
    START_OF_SCAN = 0xffda,
    QUANTISER_TABLE = 0xffdb,
    AC_CLASS = 0x10,
    STRETCH = 4096, /* of a scan, for which room is made at once */
};

static void free_compressed(void *data)
{
    tjFree(data);
}

static bool compress(const uint8_t *pixels, uint32_t width, uint32_t height, int quality,
                     struct image_file *file, struct error *err)
{
    tjhandle compressor = tjInitCompress();
    if (!compressor) {
        error_out_of_memory(err);
        return false;
    }
    unsigned char *data = NULL;
    unsigned long size = 0;
    bool compressed =
        tjCompress2(compressor, pixels, (int)width, 0, (int)height, TJPF_RGBX, &data, &size,
                    jpeg_is_subsampled(quality) ? TJSAMP_420 : TJSAMP_444, quality,
                    TJFLAG_ACCURATEDCT) == 0 ||
        error_set(err, ERROR_MEMORY, "cannot write a JPEG: %s", tjGetErrorStr2(compressor));
    tjDestroy(compressor);
    *file = (struct image_file){data, size, data, free_compressed};
    if (!compressed)
        image_file_free(file);
    return compressed;
}

/* libjpeg writes each table in a segment of its own. */
static void find_tables(struct jpeg_header *header)
{
    for (uint16_t marker = 0; marker != START_OF_SCAN;) {
        const uint8_t *segment = header->bytes + header->size,
                      *data = segment + SEGMENT_DATA_OFFSET;
        marker = load_big16(segment);
        if (marker == START_OF_FRAME)
            header->dimensions = data + 1;
        else if (marker == QUANTISER_TABLE)
            header->steps[data[0] & 1] = data + 1;
        else if (marker == HUFFMAN_TABLE)
            (data[0] & AC_CLASS ? header->ac_huffman : header->dc_huffman)[data[0] & 1] = data + 1;
        header->size += MARKER_SIZE + load_big16(segment + MARKER_SIZE);
    }
}

/* It is libjpeg's own, for a picture of one pixel, so `quality` means what it does everywhere. */
static bool make_header(int quality, struct jpeg_header *header, struct error *err)
{
    struct image_file file = {0};
    if (!compress((const uint8_t[4]){0}, 1, 1, quality, &file, err))
        return false;
    memcpy(header->bytes, file.data, min_u64(file.size, sizeof header->bytes));
    image_file_free(&file);
    header->size = MARKER_SIZE;
    find_tables(header);
    return true;
}

const struct jpeg_header *jpeg_header_of(int quality, struct error *err)
{
    static struct jpeg_header headers[QUALITY_LIMIT + 1];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct jpeg_header *header = &headers[quality];
    pthread_mutex_lock(&lock);
    bool is_made = header->size > 0 || make_header(quality, header, err);
    pthread_mutex_unlock(&lock);
    return is_made ? header : NULL;
}

/* A zero follows each 0xff, so that it cannot be taken for a marker. */
static bool append_scan(struct bytes *file, const struct bytes *scan, struct error *err)
{
    for (size_t done = 0; done < scan->size;) {
        size_t most = min_u64(scan->size - done, STRETCH);
        if (!bytes_reserve(file, 2 * most, err))
            return false;
        const uint8_t *next = scan->data + done, *end = next + most;
        uint8_t *to = file->data + file->size;
        for (uint8_t *after; (after = memccpy(to, next, 0xff, end - next)); to = after + 1) {
            next += after - to;
            *after = 0;
        }
        file->size = to - file->data + (end - next);
        done += most;
    }
    return true;
}

static bool frame_scan(const struct image *image, struct bytes *file, struct error *err)
{
    const struct jpeg_header *header = jpeg_header_of(image->quality, err);
    size_t likely_size =
        sizeof header->bytes + 2 * STRETCH + image->data.size + image->data.size / 16;
    if (!header || !bytes_reserve(file, likely_size, err) ||
        !bytes_append(file, header->bytes, header->size, err))
        return false;
    uint8_t *dimensions = file->data + (header->dimensions - header->bytes), end[MARKER_SIZE];
    store_big16(dimensions, (uint16_t)image->height);
    store_big16(dimensions + 2, (uint16_t)image->width);
    store_big16(end, END_OF_IMAGE);
    return append_scan(file, &image->data, err) && bytes_append(file, end, sizeof end, err);
}

bool encode_jpeg(struct image *image, const struct frame_params *params, const char *query,
                 struct image_file *file, struct error *err)
{
    (void)query;
    if (image->kind != IMAGE_JPEG_SCAN)
        return compress(image->data.data, image->width, image->height, params->quality, file, err);
    struct bytes bytes = {0};
    bool framed = frame_scan(image, &bytes, err);
    if (framed)
        *file = image_file_take(&bytes);
    bytes_free(&bytes);
    return framed;
}
