#include "renderer/image/exr.h"

#include <openexr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/image/encoders.h"
#include "shaders/layout/exr.h"

/* The low bits of floats are noise, on which a harder search gains little. */
enum { ZIP_LEVEL = 1 };
enum { BAND_SIZE = 8 << 20 }; /* of stored rows: enough to be worth a thread */
enum { PART = 0, HEADER_ROOM = 4096, LINE_OVERHEAD = 16, CHANNEL_NAME_SIZE = 32 };

/* The library writes the table of offsets last, into a gap that it has left. */
static int64_t on_write(exr_const_context_t context, void *user, const void *data, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t report)
{
    (void)context;
    (void)report;
    struct bytes *file = user;
    struct error err;
    uint64_t end = max_u64(offset + size, file->size);
    if (!bytes_reserve(file, end - file->size, &err))
        return -1;
    memcpy(file->data + offset, data, size);
    file->size = end;
    return (int64_t)size;
}

static void on_error(exr_const_context_t context, exr_result_t result, const char *message)
{
    (void)context;
    (void)result;
    (void)message;
}

static void name_channel(const struct exr_layer *layer, unsigned channel,
                         char name[CHANNEL_NAME_SIZE])
{
    snprintf(name, CHANNEL_NAME_SIZE, "%s%s%c", layer->name ? layer->name : "",
             layer->name ? "." : "", layer->channels == 1 ? 'Y' : "RGBA"[channel]);
}

static exr_result_t add_channels(exr_context_t context, const struct exr_layer *layer)
{
    exr_result_t result = EXR_ERR_SUCCESS;
    for (unsigned i = 0; !result && i < layer->channels; i++) {
        char name[CHANNEL_NAME_SIZE];
        name_channel(layer, i, name);
        result = exr_add_channel(context, PART, name, EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LOGARITHMIC,
                                 1, 1);
    }
    return result;
}

static exr_result_t write_header(exr_context_t context, const struct exr_picture *picture,
                                 exr_compression_t compression, const char *query)
{
    int part = PART;
    exr_result_t result = exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(context, PART, (int32_t)picture->width,
                                                     (int32_t)picture->height, compression);
    for (size_t i = 0; !result && i < picture->layer_count; i++)
        result = add_channels(context, &picture->layers[i]);
    if (!result)
        result = exr_set_zip_compression_level(context, PART, ZIP_LEVEL);
    if (!result && query)
        result = exr_attr_set_string(context, PART, "relightd", query);
    return result ? result : exr_write_header(context);
}

/* The file has its channels in the order of the alphabet. */
static void point_at_rows(exr_encode_pipeline_t *encoder, const struct exr_layer *layer,
                          uint32_t width, uint32_t top)
{
    size_t pixel_size = layer->channels * sizeof(float), row_size = pixel_size * width;
    for (unsigned i = 0; i < layer->channels; i++) {
        char name[CHANNEL_NAME_SIZE];
        name_channel(layer, i, name);
        exr_coding_channel_info_t *channel = encoder->channels;
        while (strcmp(channel->channel_name, name) != 0)
            channel++;
        channel->encode_from_ptr =
            (const uint8_t *)layer->floats + top * row_size + i * sizeof(float);
        channel->user_pixel_stride = (int32_t)pixel_size;
        channel->user_line_stride = (int32_t)row_size;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_data_type = EXR_PIXEL_FLOAT;
    }
}

static exr_result_t write_rows(exr_context_t context, const struct exr_picture *picture)
{
    exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
    exr_result_t result = EXR_ERR_SUCCESS;
    exr_chunk_info_t chunk = {0};
    for (uint32_t top = 0; !result && top < picture->height; top += (uint32_t)chunk.height) {
        result = exr_write_scanline_chunk_info(context, PART, (int)top, &chunk);
        if (!result)
            result = top == 0 ? exr_encoding_initialize(context, PART, &chunk, &encoder)
                              : exr_encoding_update(context, PART, &chunk, &encoder);
        if (result)
            break;
        for (size_t i = 0; i < picture->layer_count; i++)
            point_at_rows(&encoder, &picture->layers[i], picture->width, top);
        result = exr_encoding_choose_default_routines(context, PART, &encoder);
        if (!result)
            result = exr_encoding_run(context, PART, &encoder);
    }
    exr_encoding_destroy(context, &encoder);
    return result;
}

/* More than all that the file holds but for its floats. */
static size_t framing_size(const struct exr_picture *picture, const char *query)
{
    return HEADER_ROOM + (query ? strlen(query) : 0) + (size_t)picture->height * LINE_OVERHEAD;
}

/* Without `has_rows` it stops before the table of the rows' offsets. */
static bool write_file(const struct exr_picture *picture, const struct frame_params *params,
                       const char *query, bool has_rows, struct bytes *written, struct error *err)
{
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.user_data = written;
    options.write_fn = on_write;
    options.error_handler_fn = on_error;
    bool small = params->compression == COMPRESSION_SMALL;

    exr_context_t context = NULL;
    exr_result_t result = exr_start_write(&context, "frame", EXR_WRITE_FILE_DIRECTLY, &options);
    if (!result)
        result = write_header(context, picture, small ? EXR_COMPRESSION_ZIP : EXR_COMPRESSION_NONE,
                              query);
    if (!result && has_rows)
        result = write_rows(context, picture);
    exr_result_t finished = exr_finish(&context);
    return !(result || finished) ||
           error_set(err, ERROR_MEMORY, "cannot write an EXR: %s",
                     exr_get_default_error_message(result ? result : finished));
}

/* All that comes before stored rows, each of `row_size` bytes with its prefix. */
static bool write_head(const struct exr_picture *picture, const struct frame_params *params,
                       const char *query, size_t row_size, struct bytes *head, struct error *err)
{
    bool is_written = write_file(picture, params, query, false, head, err);
    uint64_t offset = head->size + picture->height * sizeof offset;
    for (uint32_t row = 0; is_written && row < picture->height; row++, offset += row_size)
        is_written = bytes_append(head, &offset, sizeof offset, err);
    return is_written;
}

static bool frame_rows(const struct exr_picture *picture, struct image *image,
                       const struct frame_params *params, const char *query,
                       struct image_file *file, struct error *err)
{
    struct bytes head = {0};
    bool framed =
        write_head(picture, params, query, image->data.size / image->height, &head, err) &&
        image_file_join(head.data, head.size, image, image_take_headroom(image), file, err);
    bytes_free(&head);
    return framed;
}

struct channel {
    char name[CHANNEL_NAME_SIZE];
    const uint32_t *first;
    unsigned stride;
};

/* Stored rows, written side by side. The library would write them in turn, and copy each twice. */
struct row_writer {
    const struct exr_picture *picture;
    struct channel channels[4 * MODE_LIMIT];
    size_t channel_count, row_size;
    uint8_t *rows;
};

static int compare_channels(const void *a, const void *b)
{
    return strcmp(((const struct channel *)a)->name, ((const struct channel *)b)->name);
}

static void list_channels(struct row_writer *writer)
{
    const struct exr_picture *picture = writer->picture;
    for (size_t i = 0; i < picture->layer_count; i++) {
        const struct exr_layer *layer = &picture->layers[i];
        for (unsigned c = 0; c < layer->channels; c++) {
            struct channel *channel = &writer->channels[writer->channel_count++];
            *channel = (struct channel){.first = (const uint32_t *)layer->floats + c,
                                        .stride = layer->channels};
            name_channel(layer, c, channel->name);
        }
    }
    qsort(writer->channels, writer->channel_count, sizeof *writer->channels, compare_channels);
    writer->row_size =
        (EXR_ROW_PREFIX_WORDS + writer->channel_count * picture->width) * sizeof(float);
}

static void store_row(const struct row_writer *writer, size_t row)
{
    size_t width = writer->picture->width;
    uint8_t *to = writer->rows + row * writer->row_size;
    const uint32_t prefix[EXR_ROW_PREFIX_WORDS] = {row, writer->row_size - sizeof prefix};
    to = mempcpy(to, prefix, sizeof prefix);
    for (size_t i = 0; i < writer->channel_count; i++) {
        size_t stride = writer->channels[i].stride;
        const uint32_t *from = writer->channels[i].first + row * width * stride;
        for (size_t x = 0; x < width; x++, from += stride, to += sizeof *from)
            memcpy(to, from, sizeof *from);
    }
}

static size_t band_rows(const struct row_writer *writer)
{
    return divide_up(BAND_SIZE, writer->row_size);
}

static bool store_band(void *context, size_t band, unsigned worker, struct error *err)
{
    (void)worker, (void)err;
    const struct row_writer *writer = context;
    size_t end = min_u64((band + 1) * band_rows(writer), writer->picture->height);
    for (size_t row = band * band_rows(writer); row < end; row++)
        store_row(writer, row);
    return true;
}

static bool store_file(const struct exr_picture *picture, const struct frame_params *params,
                       const char *query, struct bytes *written, struct error *err)
{
    struct row_writer writer = {.picture = picture};
    list_channels(&writer);
    size_t size = picture->height * writer.row_size;
    if (!write_head(picture, params, query, writer.row_size, written, err) ||
        !bytes_reserve(written, size, err))
        return false;
    writer.rows = written->data + written->size;
    written->size += size;
    return parallel_for(divide_up(picture->height, band_rows(&writer)), store_band, &writer, err);
}

bool exr_encode_layers(const struct exr_picture *picture, const struct frame_params *params,
                       const char *query, struct image_file *file, struct error *err)
{
    size_t size = framing_size(picture, query);
    for (size_t i = 0; i < picture->layer_count; i++)
        size += sizeof(float) * picture->layers[i].channels * picture->width * picture->height;
    struct bytes written = {0};
    bool is_written = bytes_reserve_large(&written, size, err) &&
                      (params->compression == COMPRESSION_SMALL
                           ? write_file(picture, params, query, true, &written, err)
                           : store_file(picture, params, query, &written, err));
    if (is_written)
        *file = image_file_take(&written);
    bytes_free(&written);
    return is_written;
}

bool encode_exr(struct image *image, const struct frame_params *params, const char *query,
                struct image_file *file, struct error *err)
{
    struct exr_picture picture = {
        .width = image->width,
        .height = image->height,
        .layer_count = 1,
        .layers = {{.channels = image->channels, .floats = image->data.data}}};
    if (image->kind == IMAGE_EXR_ROWS)
        return frame_rows(&picture, image, params, query, file, err);
    if (image->headroom < framing_size(&picture, query))
        return exr_encode_layers(&picture, params, query, file, err);
    /* Each row is read before it is written, so with this start the file never overtakes them. */
    image_take_headroom(image);
    image->data.size = 0;
    return write_file(&picture, params, query, true, &image->data, err) &&
           image_file_join("", 0, image, 0, file, err);
}
