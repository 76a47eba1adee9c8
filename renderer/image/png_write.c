/* PNG files: framed round the GPU's stream, or written by libpng from plain pixels. */
#include <png.h>

#include "renderer/image/encoders.h"
#include "renderer/image/png_chunks.h"

enum { ZLIB_FASTEST = 1, ZLIB_RUNS_ONLY = 3, IDAT_SIZE = 256 * 1024 };

struct writer {
    struct bytes file;
    struct error *err;
};

static void on_error(png_struct *png, const char *message)
{
    struct writer *writer = png_get_error_ptr(png);
    error_set(writer->err, ERROR_MEMORY, "cannot write a PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_write(png_struct *png, png_byte *data, size_t size)
{
    struct writer *writer = png_get_io_ptr(png);
    if (!bytes_append(&writer->file, data, size, writer->err))
        png_longjmp(png, 1);
}

static void on_flush(png_struct *png)
{
    (void)png;
}

static void write_image(png_struct *png, png_info *info, const struct image *image, bool fast,
                        const char *query)
{
    int bits = image->kind == IMAGE_RGBA16 ? 16 : 8;
    png_set_IHDR(png, info, image->width, image->height, bits,
                 image->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (query) {
        png_text text = {
            .compression = PNG_TEXT_COMPRESSION_NONE, .key = QUERY_KEYWORD, .text = (char *)query};
        png_set_text(png, info, &text, 1);
    }
    if (fast) {
        png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
        png_set_compression_level(png, ZLIB_FASTEST);
        png_set_compression_strategy(png, ZLIB_RUNS_ONLY);
    }
    png_set_compression_buffer_size(png, IDAT_SIZE);
    png_write_info(png, info);
    if (image->channels == 3)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    png_set_swap(png);
    size_t row_size = (size_t)image->width * 4 * bits / 8;
    for (uint32_t y = 0; y < image->height; y++)
        png_write_row(png, image->data.data + y * row_size);
    png_write_end(png, NULL);
}

static bool try_to_write(png_struct *png, png_info *info, const struct image *image, bool fast,
                         const char *query)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_image(png, info, image, fast, query);
    return true;
}

bool encode_png(struct image *image, const struct frame_params *params, const char *query,
                struct image_file *file, struct error *err)
{
    if (image_kind_is_deflated(image->kind))
        return png_frame(image, query, file, err);

    struct writer writer = {.err = err};
    png_struct *png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &writer, on_error, NULL);
    png_info *info = png_create_info_struct(png);
    png_set_write_fn(png, &writer, on_write, on_flush);
    bool fast = params->compression == COMPRESSION_FAST;
    bool written = info ? try_to_write(png, info, image, fast, query) : error_out_of_memory(err);
    png_destroy_write_struct(&png, &info);
    if (written)
        *file = image_file_take(&writer.file);
    bytes_free(&writer.file);
    return written;
}
