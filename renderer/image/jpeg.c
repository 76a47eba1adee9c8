/* JPEG through libjpeg-turbo. Strips are compressed side by side, as files of their own with the
 * standard tables, and their data is joined with restart markers. The strips depend on the frame's
 * size alone, so the bytes do not change with the number of cores. */
#include <stdatomic.h>
#include <stdlib.h>
#include <turbojpeg.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/image/big_endian.h"
#include "renderer/image/encoders.h"

enum {
    STRIP_PIXELS = 340 * 1024, /* about a millisecond, against the cost of starting a thread */
    BLOCK_ROWS = 16,
    FULL_COLOR_QUALITY = 90, /* from here up, colour keeps its full resolution */
};

enum {
    MARKER_SIZE = 2,
    START_OF_FRAME = 0xffc0,
    FIRST_RESTART = 0xffd0,
    START_OF_SCAN = 0xffda,
    RESTART_INTERVAL = 0xffdd,
    FRAME_HEIGHT_OFFSET = 5,
};

struct strip {
    unsigned char *data; /* from libjpeg-turbo */
    unsigned long size;
};

struct strips {
    const struct image *image;
    int quality, subsampling;
    uint32_t rows; /* of each but the last */
    size_t count;
    atomic_size_t next;
    struct strip *items;
};

static bool compress_strip(const struct strips *strips, size_t index, struct error *err)
{
    const struct image *image = strips->image;
    struct strip *strip = &strips->items[index];
    size_t top = index * strips->rows;
    tjhandle compressor = tjInitCompress();
    if (!compressor)
        return error_out_of_memory(err);
    bool compressed =
        tjCompress2(compressor, image->data.data + top * image->width * 4, (int)image->width, 0,
                    (int)min_u64(strips->rows, image->height - top), TJPF_RGBX, &strip->data,
                    &strip->size, strips->subsampling, strips->quality, TJFLAG_ACCURATEDCT) == 0 ||
        error_set(err, ERROR_MEMORY, "cannot write a JPEG: %s", tjGetErrorStr2(compressor));
    tjDestroy(compressor);
    return compressed;
}

static bool take_strips(void *context, size_t thread, unsigned worker, struct error *err)
{
    (void)thread, (void)worker;
    struct strips *strips = context;
    for (size_t index; (index = strips->next++) < strips->count;) {
        if (!compress_strip(strips, index, err))
            return false;
    }
    return true;
}

/* Frames share out the cores: where other frames keep them busy, more threads only add cost. */
static bool compress_strips(struct strips *strips, struct error *err)
{
    static atomic_uint frames_at_work;
    unsigned share = parallel_worker_count() / ++frames_at_work;
    bool compressed =
        parallel_for(min_u64(max_u64(share, 1), strips->count), take_strips, strips, err);
    frames_at_work--;
    return compressed;
}

static size_t segment_end(const struct strip *strip, size_t at)
{
    return at + MARKER_SIZE + load_big16(strip->data + at + MARKER_SIZE);
}

/* Stops at the scan, which is the last segment, if it does not meet `marker`. */
static size_t find_segment(const struct strip *strip, uint16_t marker)
{
    size_t at = MARKER_SIZE;
    while (load_big16(strip->data + at) != marker && load_big16(strip->data + at) != START_OF_SCAN)
        at = segment_end(strip, at);
    return at;
}

/* The first strip's segments, for the whole height and with a restart after each strip. */
static bool append_headers(const struct strips *strips, struct bytes *file, struct error *err)
{
    const struct strip *first = &strips->items[0];
    size_t frame = find_segment(first, START_OF_FRAME), scan = find_segment(first, START_OF_SCAN);
    store_big16(first->data + frame + FRAME_HEIGHT_OFFSET, (uint16_t)strips->image->height);
    uint64_t blocks = divide_up(strips->image->width, tjMCUWidth[strips->subsampling]) *
                      (strips->rows / tjMCUHeight[strips->subsampling]);
    uint8_t interval[6];
    store_big16(interval, RESTART_INTERVAL);
    store_big16(interval + 2, sizeof interval - MARKER_SIZE);
    store_big16(interval + 4, (uint16_t)blocks);
    return bytes_append(file, first->data, scan, err) &&
           bytes_append(file, interval, sizeof interval, err) &&
           bytes_append(file, first->data + scan, segment_end(first, scan) - scan, err);
}

static bool join_strips(const struct strips *strips, struct bytes *file, struct error *err)
{
    if (!append_headers(strips, file, err))
        return false;
    for (size_t i = 0; i < strips->count; i++) {
        const struct strip *strip = &strips->items[i];
        size_t start = segment_end(strip, find_segment(strip, START_OF_SCAN));
        if (i + 1 < strips->count)
            store_big16(strip->data + strip->size - MARKER_SIZE, FIRST_RESTART + i % 8);
        if (!bytes_append(file, strip->data + start, strip->size - start, err))
            return false;
    }
    return true;
}

bool encode_jpeg(struct image *image, const struct frame_params *params, const char *query,
                 struct image_file *file, struct error *err)
{
    (void)query;
    /* A narrow strip counts as a whole block wide, which keeps its blocks within 16 bits. */
    uint64_t rows = round_up(STRIP_PIXELS / round_up(image->width, BLOCK_ROWS), BLOCK_ROWS);
    struct strips strips = {
        .image = image,
        .quality = params->quality,
        .subsampling = params->quality >= FULL_COLOR_QUALITY ? TJSAMP_444 : TJSAMP_420,
        .rows = (uint32_t)rows,
        .count = divide_up(image->height, rows),
    };
    strips.items = calloc(strips.count, sizeof *strips.items);
    if (!strips.items)
        return error_out_of_memory(err);
    struct bytes joined = {0};
    bool encoded = compress_strips(&strips, err) && join_strips(&strips, &joined, err);
    if (encoded)
        *file = image_file_take(&joined);
    bytes_free(&joined);
    for (size_t i = 0; i < strips.count; i++)
        tjFree(strips.items[i].data);
    free(strips.items);
    return encoded;
}
