#include "tests/support/splat_files.h"

#include <criterion/criterion.h>
#include <libdeflate.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

#include "tests/support/random.h"

struct splat_list random_splats(uint32_t count, unsigned degree, uint64_t seed)
{
    struct splat_list list = {calloc(count, sizeof *list.items), count, degree};
    cr_assert(list.items);
    for (struct splat *splat = list.items; splat < list.items + count; splat++) {
        float *q = splat->rotation;
        for (int i = 0; i < 4; i++)
            q[i] = random_between(&seed, -1, 1);
        float length = hypotf(hypotf(q[0], q[1]), hypotf(q[2], q[3]));
        for (int i = 0; i < 4; i++)
            q[i] /= length;
        splat->opacity = random_between(&seed, 0.02F, 0.98F);
        for (int i = 0; i < 3; i++) {
            splat->position[i] = random_between(&seed, -1, 1);
            splat->scale[i] = expf(random_between(&seed, -6, -2));
            splat->dc[i] = random_between(&seed, -1.7F, 1.7F);
            for (unsigned k = 0; k < SH_REST_LIMIT && k < sh_rest_count(degree); k++)
                splat->sh[k][i] = random_between(&seed, -0.5F, 0.5F);
        }
    }
    return list;
}

float stored_harmonic(const struct splat *splat, unsigned k, unsigned channel)
{
    return k < SH_REST_LIMIT ? splat->sh[k][channel] : 0.45F;
}

void put_bytes(struct bytes *file, const void *data, size_t size)
{
    struct error err;
    if (!bytes_append(file, data, size, &err))
        abort();
}

void put_text(struct bytes *file, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_bytes(file, text, strlen(text));
}

void put_u32(struct bytes *file, uint32_t value)
{
    put_bytes(file, &value, sizeof value);
}

uint32_t quantise(double value, double low, double high, uint32_t largest)
{
    return (uint32_t)lround(fmin(fmax((value - low) / (high - low), 0), 1) * largest);
}

unsigned smallest_three(const float quaternion[4], float three[3])
{
    unsigned largest = 0;
    for (unsigned i = 1; i < 4; i++)
        if (fabsf(quaternion[i]) > fabsf(quaternion[largest]))
            largest = i;
    for (unsigned i = 0; i < 4; i++)
        if (i != largest)
            *three++ = quaternion[largest] < 0 ? -quaternion[i] : quaternion[i];
    return largest;
}

void replace_text(struct bytes *file, const char *before, const char *after)
{
    const uint8_t *found = memmem(file->data, file->size, before, strlen(before));
    cr_assert(found, "the file lacks \"%s\"", before);
    size_t start = (size_t)(found - file->data);
    struct bytes changed = {0};
    put_bytes(&changed, file->data, start);
    put_bytes(&changed, after, strlen(after));
    put_bytes(&changed, found + strlen(before), file->size - start - strlen(before));
    bytes_free(file);
    *file = changed;
}

void file_set_free(struct file_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        bytes_free(&set->files[i].content);
}

static void put_byte(struct bytes *file, uint32_t value)
{
    put_bytes(file, &(uint8_t){(uint8_t)value}, 1);
}

struct bytes write_dot_splat(const struct splat_list *splats)
{
    struct bytes file = {0};
    for (const struct splat *splat = splats->items; splat < splats->items + splats->count;
         splat++) {
        put_bytes(&file, splat->position, sizeof splat->position);
        put_bytes(&file, splat->scale, sizeof splat->scale);
        for (int i = 0; i < 3; i++)
            put_byte(&file, quantise(0.5 + SH_C0 * splat->dc[i], 0, 1, 255));
        put_byte(&file, quantise(splat->opacity, 0, 1, 255));
        for (int i = 0; i < 4; i++)
            put_byte(&file, quantise(splat->rotation[i], -1, 127.0 / 128, 255));
    }
    return file;
}

struct bytes gzip_bytes(const struct bytes *plain)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t room = libdeflate_gzip_compress_bound(compressor, plain->size);
    struct bytes file = {.data = malloc(room), .capacity = room};
    file.size = libdeflate_gzip_compress(compressor, plain->data, plain->size, file.data, room);
    libdeflate_free_compressor(compressor);
    return file;
}

enum { SPZ_ARRAYS = 6, SPZ_FRACTION_BITS = 12 };

static void put_spz_rotation(struct bytes *array, const float wxyz[4], unsigned version)
{
    if (version == 2) {
        for (int i = 1; i < 4; i++)
            put_byte(array, quantise(wxyz[0] < 0 ? -wxyz[i] : wxyz[i], -1, 1, 255));
        return;
    }
    float three[3];
    uint32_t word = smallest_three((const float[]){wxyz[1], wxyz[2], wxyz[3], wxyz[0]}, three);
    for (int i = 0; i < 3; i++)
        word = word << 10 | (three[i] < 0 ? 512 : 0) | quantise(fabsf(three[i]), 0, M_SQRT1_2, 511);
    put_u32(array, word);
}

static void fill_spz_arrays(struct bytes arrays[SPZ_ARRAYS], const struct splat_list *splats,
                            unsigned version)
{
    for (const struct splat *splat = splats->items; splat < splats->items + splats->count;
         splat++) {
        for (int i = 0; i < 3; i++) {
            put_bytes(&arrays[0], &(long){lroundf(ldexpf(splat->position[i], SPZ_FRACTION_BITS))},
                      3);
            put_byte(&arrays[2], quantise(0.15 * splat->dc[i], -0.5, 0.5, 255));
            put_byte(&arrays[3], quantise(logf(splat->scale[i]), -10, 255.0 / 16 - 10, 255));
        }
        put_byte(&arrays[1], quantise(splat->opacity, 0, 1, 255));
        put_spz_rotation(&arrays[4], splat->rotation, version);
        for (unsigned i = 0; i < 3 * sh_rest_count(splats->degree); i++)
            put_byte(&arrays[5],
                     quantise(stored_harmonic(splat, i / 3, i % 3), -1, 127.0 / 128, 255));
    }
}

static void put_spz_frames(struct bytes *file, const struct bytes *arrays, size_t count)
{
    struct bytes frames = {0};
    for (size_t i = 0; i < count; i++) {
        size_t room = ZSTD_compressBound(arrays[i].size);
        cr_assert(bytes_reserve(&frames, room, &(struct error){0}));
        uint64_t sizes[2] = {
            ZSTD_compress(frames.data + frames.size, room, arrays[i].data, arrays[i].size, 1),
            arrays[i].size};
        frames.size += sizes[0];
        put_bytes(file, sizes, sizeof sizes);
    }
    put_bytes(file, frames.data, frames.size);
    bytes_free(&frames);
}

struct bytes write_spz(const struct splat_list *splats, struct spz_recipe recipe)
{
    struct bytes arrays[SPZ_ARRAYS] = {0};
    fill_spz_arrays(arrays, splats, recipe.version);
    uint8_t array_count = splats->degree > 0 ? SPZ_ARRAYS : SPZ_ARRAYS - 1;
    const uint32_t records[] = {0x12345678, 4, 7,
                                0xADBE0003, 4, recipe.axes}; /* an unknown one first */
    size_t records_size = recipe.axes ? sizeof records : 0;
    struct bytes file = {0};
    put_text(&file, "NGSP");
    put_u32(&file, recipe.version);
    put_u32(&file, splats->count);
    put_bytes(&file,
              (const uint8_t[]){splats->degree, SPZ_FRACTION_BITS,
                                recipe.flags | (recipe.axes ? 2 : 0),
                                recipe.version == 4 ? array_count : 0},
              4);
    if (recipe.version == 4) {
        put_bytes(&file, (const uint32_t[4]){32 + records_size}, 16);
        put_bytes(&file, records, records_size);
        put_spz_frames(&file, arrays, array_count);
    } else {
        for (int i = 0; i < array_count; i++)
            put_bytes(&file, arrays[i].data, arrays[i].size);
        put_bytes(&file, records, records_size);
    }
    for (int i = 0; i < SPZ_ARRAYS; i++)
        bytes_free(&arrays[i]);
    if (recipe.version == 4 || recipe.bare)
        return file;
    struct bytes gzipped = gzip_bytes(&file);
    bytes_free(&file);
    return gzipped;
}
