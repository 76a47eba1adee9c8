/* The first part of an OpenEXR file, in rows or tiles, decoded on all cores. */
#include <openexr.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/env/formats.h"
#include "renderer/env/texels.h"

enum { CHUNK_VALUE_LIMIT = 1 << 26 };

struct reading {
    int fd;
    exr_context_t file;
    exr_attr_box2i_t window;
    bool tiled;
    int32_t chunk_width, chunk_height;
    size_t chunks_across;
    int channels[3]; /* which of the file's hold red, green and blue */
    struct primaries primaries;
    struct env_map *map;
    struct bytes planes[PARALLEL_WORKER_LIMIT];
};

static int64_t read_bytes(exr_const_context_t file, void *context, void *out, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report)
{
    (void)file;
    (void)report;
    const struct source *source = context;
    struct error ignored;
    if (offset >= source->size)
        return 0;
    size = min_u64(size, source->size - offset);
    return source_read(source, offset, size, out, &ignored) ? (int64_t)size : -1;
}

static int64_t size_of(exr_const_context_t file, void *context)
{
    (void)file;
    return (int64_t)((const struct source *)context)->size;
}

/* The library would otherwise print to standard error. */
static void stay_quiet(exr_const_context_t file, exr_result_t code, const char *message)
{
    (void)file;
    (void)code;
    (void)message;
}

static bool check(exr_result_t result, struct error *err)
{
    return result == EXR_ERR_SUCCESS ||
           unreadable(err, "the OpenEXR image is incomplete or damaged: %s",
                      exr_get_default_error_message(result));
}

static bool check_kind(struct reading *reading, struct error *err)
{
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    exr_envmap_t projection = EXR_ENVMAP_LATLONG;
    if (!check(exr_get_storage(reading->file, 0, &storage), err))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return unreadable(err, "it is a deep OpenEXR image; flatten it first");
    exr_attr_get_envmap(reading->file, 0, "envmap", &projection);
    if (projection == EXR_ENVMAP_CUBE)
        return unreadable(err, "it is a cube map; convert it to an equirectangular one");
    reading->tiled = storage == EXR_STORAGE_TILED;
    return true;
}

static int find_channel(const exr_attr_chlist_t *list, const char *name)
{
    for (int i = 0; i < list->num_channels; i++)
        if (strcmp(list->entries[i].name.str, name) == 0)
            return i;
    return -1;
}

static bool find_channels(struct reading *reading, struct error *err)
{
    static const char *const names[] = {"R", "G", "B"};
    const exr_attr_chlist_t *list = NULL;
    if (!check(exr_get_channels(reading->file, 0, &list), err))
        return false;
    for (int i = 0; i < list->num_channels; i++)
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1)
            return unreadable(err, "its colour is subsampled; save it with R, G and B channels");
    for (int i = 0; i < 3; i++) {
        int found = find_channel(list, names[i]);
        reading->channels[i] = found >= 0 ? found : find_channel(list, "Y");
        if (reading->channels[i] < 0)
            return unreadable(err, "it has no %s channel; a map needs R, G and B, or Y", names[i]);
    }
    return true;
}

static struct primaries find_primaries(exr_const_context_t file)
{
    exr_attr_chromaticities_t c = {0};
    exr_attr_get_chromaticities(file, 0, "chromaticities", &c);
    return primaries_of((const double[]){c.red_x, c.red_y, c.green_x, c.green_y, c.blue_x, c.blue_y,
                                         c.white_x, c.white_y});
}

static bool find_chunks(struct reading *reading, struct error *err)
{
    reading->chunk_width = (int32_t)reading->map->width;
    exr_result_t result =
        reading->tiled ? exr_get_tile_sizes(reading->file, 0, 0, 0, &reading->chunk_width,
                                            &reading->chunk_height)
                       : exr_get_scanlines_per_chunk(reading->file, 0, &reading->chunk_height);
    if (!check(result, err))
        return false;
    reading->chunks_across = divide_up(reading->map->width, reading->chunk_width);
    return true;
}

/* Every channel is decoded, to a plane of floats: 3.1's unpackers cannot all skip one. */
static bool decode(const struct reading *reading, exr_decode_pipeline_t *decoder,
                   struct bytes *planes, struct error *err)
{
    size_t plane_size = (size_t)decoder->chunk.width * decoder->chunk.height * sizeof(float);
    if (plane_size / sizeof(float) * decoder->channel_count > CHUNK_VALUE_LIMIT)
        return unreadable(err, "a block of it holds more than the limit of %d values",
                          CHUNK_VALUE_LIMIT);
    if (!bytes_reserve(planes, plane_size * decoder->channel_count, err))
        return false;
    for (int i = 0; i < decoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &decoder->channels[i];
        channel->decode_to_ptr = planes->data + i * plane_size;
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = decoder->chunk.width * (int32_t)sizeof(float);
    }
    exr_result_t result = exr_decoding_choose_default_routines(reading->file, 0, decoder);
    /* A chunk that compression would not shrink is stored as it is, as B44 stores all floats. 3.1
     * would take it for B44 data, and report success. */
    if (decoder->chunk.packed_size == decoder->chunk.unpacked_size)
        decoder->decompress_fn = NULL;
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_run(reading->file, 0, decoder);
    return check(result, err);
}

static void place(const struct reading *reading, const exr_chunk_info_t *chunk, const float *planes,
                  size_t left, size_t top)
{
    struct env_map *map = reading->map;
    size_t plane_size = (size_t)chunk->width * chunk->height;
    size_t width = min_u64(chunk->width, map->width - left);
    size_t height = min_u64(chunk->height, map->height - top);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            float rgb[3];
            for (int i = 0; i < 3; i++)
                rgb[i] = planes[reading->channels[i] * plane_size + y * chunk->width + x];
            map->texels[(top + y) * map->width + left + x] =
                primaries_encode(&reading->primaries, rgb);
        }
    }
}

static bool read_chunk(void *context, size_t index, unsigned worker, struct error *err)
{
    struct reading *reading = context;
    int column = (int)(index % reading->chunks_across), row = (int)(index / reading->chunks_across);
    int top = row * reading->chunk_height;
    exr_chunk_info_t chunk = {0};
    exr_result_t result =
        reading->tiled
            ? exr_read_tile_chunk_info(reading->file, 0, column, row, 0, 0, &chunk)
            : exr_read_scanline_chunk_info(reading->file, 0, reading->window.min.y + top, &chunk);
    exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;
    struct bytes *planes = &reading->planes[worker];
    bool ok = check(result, err) &&
              check(exr_decoding_initialize(reading->file, 0, &chunk, &decoder), err) &&
              decode(reading, &decoder, planes, err);
    if (ok)
        place(reading, &chunk, (const float *)planes->data, (size_t)column * reading->chunk_width,
              top);
    exr_decoding_destroy(reading->file, &decoder);
    return ok;
}

static int64_t box_width(const exr_attr_box2i_t *box)
{
    return (int64_t)box->max.x - box->min.x + 1;
}

static int64_t box_height(const exr_attr_box2i_t *box)
{
    return (int64_t)box->max.y - box->min.y + 1;
}

static bool read_part(struct reading *reading, struct error *err)
{
    exr_attr_box2i_t *window = &reading->window;
    exr_attr_box2i_t whole = {0};
    if (!check_kind(reading, err) || !find_channels(reading, err) ||
        !check(exr_get_data_window(reading->file, 0, window), err) ||
        !check(exr_get_display_window(reading->file, 0, &whole), err))
        return false;
    if (box_width(window) != box_width(&whole) || box_height(window) != box_height(&whole))
        return unreadable(err, "its pixels are cropped, or reach past its display window; save the "
                               "whole image");
    reading->primaries = find_primaries(reading->file);
    reading->map = env_map_create(box_width(window), box_height(window), err);
    exr_compression_t compression = EXR_COMPRESSION_NONE;
    if (!reading->map || !check(exr_get_compression(reading->file, 0, &compression), err))
        return false;
    if (compression == EXR_COMPRESSION_DWAA || compression == EXR_COMPRESSION_DWAB)
        return openexr_read_dwa(reading->fd, window->min.x, window->min.y, &reading->primaries,
                                reading->map, err);
    return find_chunks(reading, err) &&
           parallel_for(reading->chunks_across *
                            divide_up(reading->map->height, reading->chunk_height),
                        read_chunk, reading, err);
}

struct env_map *openexr_read(const struct source *source, struct error *err)
{
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.user_data = (void *)source;
    options.read_fn = read_bytes;
    options.size_fn = size_of;
    options.error_handler_fn = stay_quiet;
    struct reading reading = {.fd = source->fd};
    if (!check(exr_start_read(&reading.file, "map", &options), err) || !read_part(&reading, err)) {
        env_map_destroy(reading.map);
        reading.map = NULL;
    }
    exr_finish(&reading.file);
    for (size_t i = 0; i < COUNT_OF(reading.planes); i++)
        bytes_free(&reading.planes[i]);
    return reading.map;
}
