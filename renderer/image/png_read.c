#include "renderer/image/png_read.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/image/png_chunks.h"

bool picture_check_size(const struct image *image, struct error *err)
{
    /* Twice the side of the largest frame each way: 2 GiB at 16 bits. */
    return (uint64_t)image->width * image->height <= (uint64_t)16384 * 16384 ||
           error_set(err, ERROR_TOO_LARGE, "%ux%u is past the limit of 16384x16384 pixels",
                     image->width, image->height);
}

struct reader {
    FILE *stream;
    struct image image;
    char *query;
    struct error *err;
};

static void on_error(png_struct *png, const char *message)
{
    struct reader *reader = png_get_error_ptr(png);
    if (feof(reader->stream))
        error_set(reader->err, ERROR_UNREADABLE, "the PNG is cut short");
    else
        error_set(reader->err, ERROR_UNREADABLE, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_struct *png, const char *message)
{
    (void)png;
    (void)message;
}

static bool read_pixels(png_struct *png, png_info *info, struct image *image, struct error *err)
{
    image->width = png_get_image_width(png, info);
    image->height = png_get_image_height(png, info);
    if (!picture_check_size(image, err))
        return false;
    image->kind = png_get_bit_depth(png, info) == 16 ? IMAGE_RGBA16 : IMAGE_RGBA8;
    bool transparent = (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) != 0 ||
                       png_get_valid(png, info, PNG_INFO_tRNS);
    image->channels = transparent ? 4 : 3;

    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_size = png_get_rowbytes(png, info);
    if (!bytes_reserve(&image->data, row_size * image->height, err))
        return false;
    image->data.size = row_size * image->height;
    for (int pass = 0; pass < passes; pass++) {
        for (uint32_t y = 0; y < image->height; y++)
            png_read_row(png, image->data.data + y * row_size, NULL);
    }
    return true;
}

static bool find_query(png_struct *png, png_info *info, char **query, struct error *err)
{
    png_text *texts = NULL;
    int count = png_get_text(png, info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        if (strcmp(texts[i].key, QUERY_KEYWORD) == 0) {
            *query = strdup(texts[i].text);
            return *query || error_out_of_memory(err);
        }
    }
    return true;
}

static bool try_to_read(png_struct *png, png_info *info, struct reader *reader)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, reader->stream);
    png_set_sig_bytes(png, SIGNATURE_SIZE);
    png_read_info(png, info);
    if (!read_pixels(png, info, &reader->image, reader->err))
        return false;
    png_read_end(png, info);
    return find_query(png, info, &reader->query, reader->err);
}

static bool check_signature(FILE *stream, struct error *err)
{
    uint8_t signature[SIGNATURE_SIZE];
    size_t size = fread(signature, 1, sizeof signature, stream);
    if (ferror(stream))
        return error_set_errno(err, "cannot be read");
    if (size < sizeof signature || png_sig_cmp(signature, 0, size) != 0)
        return error_set(err, ERROR_UNREADABLE, size == 0 ? "the file is empty" : "not a PNG file");
    return true;
}

/* Closes the stream, which is NULL with errno set if it could not be opened. */
static bool decode_stream(FILE *stream, struct image *image, char **query, struct error *err)
{
    if (!stream)
        return error_set_errno(err, "cannot be opened");
    struct reader reader = {.stream = stream, .err = err};
    png_struct *png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning);
    png_info *info = png_create_info_struct(png);
    bool decoded = (info || error_out_of_memory(err)) && check_signature(stream, err) &&
                   try_to_read(png, info, &reader);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(stream);
    if (!decoded) {
        bytes_free(&reader.image.data);
        return false;
    }
    *image = reader.image;
    if (query)
        *query = reader.query;
    else
        free(reader.query);
    return true;
}

bool png_decode(const uint8_t *data, size_t size, struct image *image, char **query,
                struct error *err)
{
    return decode_stream(fmemopen((void *)data, size, "rb"), image, query, err);
}

bool png_decode_file(const char *path, struct image *image, char **query, struct error *err)
{
    return decode_stream(fopen(path, "rbe"), image, query, err) || error_prefix(err, "%s", path);
}
