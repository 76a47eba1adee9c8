#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/splat_files.h"

struct column {
    char type[16], name[48];
    double constant; /* NaN if there is none */
};

struct writer {
    struct bytes file;
    bool ascii, big_endian;
    const char *line_end;
};

static size_t parse_columns(const char *properties, struct column *columns)
{
    size_t count = 0;
    char word[48];
    for (int used = 0; sscanf(properties, "%47s%n", word, &used) == 1; properties += used) {
        char *name = strchr(word, ':') ? strchr(word, ':') + 1 : word;
        struct column column = {"float", "",
                                strchr(name, '=') ? strtod(strchr(name, '=') + 1, NULL) : NAN};
        long repeats = strchr(name, '*') ? strtol(strchr(name, '*') + 1, NULL, 10) : -1;
        if (name != word)
            snprintf(column.type, sizeof column.type, "%.*s", (int)(name - 1 - word), word);
        name[strcspn(name, "*=")] = '\0';
        for (int i = 0; i < labs(repeats); i++) {
            /* A precision of zero prints nothing for a zero. */
            snprintf(column.name, sizeof column.name, "%.32s%.*d", name, repeats > 0, i);
            columns[count++] = column;
        }
    }
    return count;
}

static double splat_value(const struct splat *splat, unsigned degree, const char *name)
{
    const char *suffix = strrchr(name, '_');
    unsigned i = suffix ? (unsigned)strtoul(suffix + 1, NULL, 10) : 0;
    if (name[0] >= 'x' && !name[1])
        return splat->position[name[0] - 'x'];
    if (strstr(name, "f_dc_"))
        return splat->dc[i];
    if (strstr(name, "f_rest_") && degree > 0)
        return stored_harmonic(splat, i % sh_rest_count(degree), i / sh_rest_count(degree) % 3);
    if (strstr(name, "scale_"))
        return logf(splat->scale[i]);
    if (strstr(name, "rot_"))
        return 1.25 * splat->rotation[i]; /* trainers leave them unnormalised */
    if (strstr(name, "opacity_linear"))
        return splat->opacity;
    return strstr(name, "opacity") ? log(splat->opacity / (1.0 - splat->opacity)) : 0;
}

static void put_value(struct writer *writer, const char *type, double value)
{
    bool is_integer = strcmp(type, "uchar") == 0 || strcmp(type, "short") == 0;
    bool is_double = strcmp(type, "double") == 0;
    if (writer->ascii) {
        put_text(&writer->file, "%.*g ", is_double ? 17 : 9, is_integer ? round(value) : value);
        return;
    }
    uint8_t bytes[8];
    size_t size = is_double ? 8 : 4;
    if (is_integer) {
        size = type[0] == 'u' ? 1 : 2;
        memcpy(bytes, &(long){lround(value)}, size);
    } else {
        memcpy(bytes, is_double ? (void *)&value : (void *)&(float){(float)value}, size);
    }
    for (size_t i = 0; i < size; i++)
        put_bytes(&writer->file, &bytes[writer->big_endian ? size - 1 - i : i], 1);
}

static void put_list(struct writer *writer, unsigned length)
{
    put_value(writer, "uchar", length);
    for (unsigned i = 0; i < length; i++)
        put_value(writer, "short", -300.0 * i);
}

static void end_row(struct writer *writer)
{
    put_text(&writer->file, "%s", writer->ascii ? writer->line_end : "");
}

static void put_faces(struct writer *writer)
{
    for (unsigned length = 3; length < 5; length++) {
        put_list(writer, length);
        end_row(writer);
    }
}

static void put_header(struct writer *writer, const struct ply_recipe *recipe, uint32_t count,
                       const struct column *columns, size_t column_count)
{
    struct bytes *file = &writer->file;
    const char *end = writer->line_end;
    put_text(file, "ply%sformat %s 1.0%s%s", end,
             recipe->format ? recipe->format : "binary_little_endian", end,
             recipe->comments ? recipe->comments : "");
    if (recipe->faces_before)
        put_text(file, "element face 2%sproperty list uchar short vertex_indices%s", end, end);
    put_text(file, "element vertex %u%s", count, end);
    for (size_t i = 0; i < column_count; i++)
        put_text(file, "property %s%s %s%s", columns[i].type,
                 columns[i].type[0] == 'l' ? " uchar short" : "", columns[i].name, end);
    if (recipe->faces_after)
        put_text(file, "element face 2%sproperty list uchar short vertex_indices%s", end, end);
    put_text(file, "end_header%s", end);
}

struct bytes write_ply(const struct splat_list *splats, const struct ply_recipe *recipe)
{
    struct column columns[320];
    size_t column_count = parse_columns(recipe->properties, columns);
    struct writer writer = {.ascii = recipe->format && strcmp(recipe->format, "ascii") == 0,
                            .big_endian = recipe->format && strstr(recipe->format, "big"),
                            .line_end = recipe->line_end ? recipe->line_end : "\n"};
    put_header(&writer, recipe, splats->count, columns, column_count);
    if (recipe->faces_before)
        put_faces(&writer);
    for (uint32_t row = 0; row < splats->count; row++) {
        for (const struct column *column = columns; column < columns + column_count; column++) {
            const struct splat *splat = &splats->items[row];
            double value = isnan(column->constant)
                               ? splat_value(splat, splats->degree, column->name)
                               : column->constant;
            if (recipe->adjust)
                recipe->adjust(recipe->context, splat, column->name, &value);
            if (column->type[0] == 'l')
                put_list(&writer, row % 4);
            else
                put_value(&writer, column->type, value);
        }
        end_row(&writer);
    }
    if (recipe->faces_after)
        put_faces(&writer);
    return writer.file;
}

/* Position, log scale and colour. */
static float compressed_value(const struct splat *splat, int kind, int axis)
{
    const float values[3] = {splat->position[axis], logf(splat->scale[axis]),
                             0.5F + SH_C0 * splat->dc[axis]};
    return values[kind];
}

static void find_ranges(const struct splat *splats, size_t count, int kinds, float ranges[3][2][3])
{
    for (int i = 0; i < 3 * kinds; i++) {
        float *low = &ranges[i / 3][0][i % 3];
        float *high = &ranges[i / 3][1][i % 3];
        *low = INFINITY;
        *high = -INFINITY;
        for (size_t s = 0; s < count; s++) {
            *low = fminf(*low, compressed_value(&splats[s], i / 3, i % 3));
            *high = fmaxf(*high, compressed_value(&splats[s], i / 3, i % 3));
        }
    }
}

static void put_packed(struct bytes *rows, const struct splat *splat, float ranges[3][2][3])
{
    static const int bits[3][3] = {{11, 10, 11}, {11, 10, 11}, {8, 8, 8}};
    uint32_t words[3] = {0};
    float three[3];
    uint32_t rotation = smallest_three(splat->rotation, three);
    for (int axis = 0; axis < 3; axis++) {
        rotation = rotation << 10 | quantise(three[axis], -M_SQRT1_2, M_SQRT1_2, 1023);
        for (int kind = 0; kind < 3; kind++)
            words[kind] = words[kind] << bits[kind][axis] |
                          quantise(compressed_value(splat, kind, axis), ranges[kind][0][axis],
                                   ranges[kind][1][axis], (1U << bits[kind][axis]) - 1);
    }
    put_bytes(rows,
              (const uint32_t[]){words[0], rotation, words[1],
                                 words[2] << 8 | quantise(splat->opacity, 0, 1, 255)},
              16);
}

struct bytes write_compressed_ply(const struct splat_list *splats, bool color_ranges)
{
    static const char *const names[3][3] = {
        {"x", "y", "z"}, {"scale_x", "scale_y", "scale_z"}, {"r", "g", "b"}};
    int kinds = color_ranges ? 3 : 2;
    unsigned rest = sh_rest_count(splats->degree);
    struct bytes file = {0};
    put_text(&file, "ply\nformat binary_little_endian 1.0\nelement chunk %u\n",
             (splats->count + 255) / 256);
    for (int i = 0; i < 6 * kinds; i++)
        put_text(&file, "property float %s_%s\n", i % 6 < 3 ? "min" : "max", names[i / 6][i % 3]);
    put_text(&file,
             "element vertex %u\nproperty uint packed_position\nproperty uint packed_rotation\n"
             "property uint packed_scale\nproperty uint packed_color\n",
             splats->count);
    if (rest > 0)
        put_text(&file, "element sh %u\n", splats->count);
    for (unsigned i = 0; i < 3 * rest; i++)
        put_text(&file, "property uchar f_rest_%u\n", i);
    put_text(&file, "end_header\n");
    struct bytes rows = {0};
    float ranges[3][2][3] = {[2][1] = {1, 1, 1}};
    for (uint32_t s = 0; s < splats->count; s++) {
        if (s % 256 == 0) {
            find_ranges(splats->items + s, min_u64(splats->count - s, 256), kinds, ranges);
            put_bytes(&file, ranges, kinds * sizeof *ranges);
        }
        put_packed(&rows, &splats->items[s], ranges);
    }
    put_bytes(&file, rows.data, rows.size);
    bytes_free(&rows);
    for (uint32_t s = 0; s < splats->count; s++)
        for (unsigned i = 0; i < 3 * rest; i++)
            put_bytes(&file,
                      &(uint8_t){(stored_harmonic(&splats->items[s], i % rest, i / rest) + 4) * 32},
                      1);
    return file;
}
