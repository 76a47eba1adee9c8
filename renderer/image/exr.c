/* OpenEXR scan lines of 32-bit floats: stored as they are, or zipped for `compression=small`. */
#include <openexr.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/image/encoders.h"

/* The low bits of floats are noise, on which a harder search gains little. */
enum { ZIP_LEVEL = 1 };
enum { PART = 0, HEADER_ROOM = 4096, LINE_OVERHEAD = 16 };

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

static const char *const *channel_names(const struct image *image)
{
    static const char *const grey[] = {"Y"}, *const color[] = {"R", "G", "B", "A"};
    return image->channels == 1 ? grey : color;
}

static exr_result_t write_header(exr_context_t context, const struct image *image,
                                 exr_compression_t compression, const char *query)
{
    int part = PART;
    exr_result_t result = exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(context, PART, (int32_t)image->width,
                                                     (int32_t)image->height, compression);
    for (unsigned i = 0; !result && i < image->channels; i++)
        result = exr_add_channel(context, PART, channel_names(image)[i], EXR_PIXEL_FLOAT,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    if (!result)
        result = exr_set_zip_compression_level(context, PART, ZIP_LEVEL);
    if (!result && query)
        result = exr_attr_set_string(context, PART, "relightd", query);
    return result ? result : exr_write_header(context);
}

/* The file has its channels in the order of the alphabet, which is the reverse of the image's. */
static void point_at_rows(exr_encode_pipeline_t *encoder, const struct image *image, uint32_t top)
{
    size_t pixel_size = image->channels * sizeof(float), row_size = pixel_size * image->width;
    for (int i = 0; i < encoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder->channels[i];
        channel->encode_from_ptr =
            image->data.data + top * row_size + (image->channels - 1 - i) * sizeof(float);
        channel->user_pixel_stride = (int32_t)pixel_size;
        channel->user_line_stride = (int32_t)row_size;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_data_type = EXR_PIXEL_FLOAT;
    }
}

static exr_result_t write_rows(exr_context_t context, const struct image *image)
{
    exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
    exr_result_t result = EXR_ERR_SUCCESS;
    exr_chunk_info_t chunk = {0};
    for (uint32_t top = 0; !result && top < image->height; top += (uint32_t)chunk.height) {
        result = exr_write_scanline_chunk_info(context, PART, (int)top, &chunk);
        if (!result)
            result = top == 0 ? exr_encoding_initialize(context, PART, &chunk, &encoder)
                              : exr_encoding_update(context, PART, &chunk, &encoder);
        if (result)
            break;
        point_at_rows(&encoder, image, top);
        result = exr_encoding_choose_default_routines(context, PART, &encoder);
        if (!result)
            result = exr_encoding_run(context, PART, &encoder);
    }
    exr_encoding_destroy(context, &encoder);
    return result;
}

bool encode_exr(struct image *image, const struct frame_params *params, const char *query,
                struct image_file *file, struct error *err)
{
    struct bytes written = {0};
    if (!bytes_reserve(&written, HEADER_ROOM + image->data.size + image->height * LINE_OVERHEAD,
                       err))
        return false;
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.user_data = &written;
    options.write_fn = on_write;
    options.error_handler_fn = on_error;
    bool small = params->compression == COMPRESSION_SMALL;

    exr_context_t context = NULL;
    exr_result_t result = exr_start_write(&context, "frame", EXR_WRITE_FILE_DIRECTLY, &options);
    if (!result)
        result =
            write_header(context, image, small ? EXR_COMPRESSION_ZIP : EXR_COMPRESSION_NONE, query);
    if (!result)
        result = write_rows(context, image);
    exr_result_t finished = exr_finish(&context);
    if (result || finished) {
        bytes_free(&written);
        return error_set(err, ERROR_MEMORY, "cannot write an EXR: %s",
                         exr_get_default_error_message(result ? result : finished));
    }
    *file = image_file_take(&written);
    return true;
}
