/* The bytes of COLMAP's cameras and images files. */
#include "renderer/camera/colmap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/camera/camera_build.h"

#define BLANKS " \t\r"

enum { WINDOW_SIZE = 64 * 1024, LINE_SIZE = 2 * COLMAP_NAME_SIZE, POINT_SIZE = 24 };

/* In the order of COLMAP's numbers. */
static const struct colmap_model models[] = {
    {"SIMPLE_PINHOLE", "fuv", LENS_PINHOLE},
    {"PINHOLE", "xyuv", LENS_PINHOLE},
    {"SIMPLE_RADIAL", "fuv0", LENS_OPENCV},
    {"RADIAL", "fuv01", LENS_OPENCV},
    {"OPENCV", "xyuv0123", LENS_OPENCV},
    {"OPENCV_FISHEYE", "xyuv0123", LENS_FISHEYE},
    {"FULL_OPENCV", "xyuv01234567", LENS_OPENCV},
    {"FOV", "xyuv-", -1},
    {"SIMPLE_RADIAL_FISHEYE", "fuv0", LENS_FISHEYE},
    {"RADIAL_FISHEYE", "fuv01", LENS_FISHEYE},
    {"THIN_PRISM_FISHEYE", "xyuv--------", -1},
    {"RAD_TAN_THIN_PRISM_FISHEYE", "xyuv------------", -1},
    {"SIMPLE_DIVISION", "fuv-", -1},
    {"DIVISION", "xyuv-", -1},
    {"SIMPLE_FISHEYE", "fuv", LENS_FISHEYE},
    {"FISHEYE", "xyuv", LENS_FISHEYE},
    {"EUCM", "xyuv--", -1},
    {"EQUIRECTANGULAR", "--", LENS_EQUIRECT},
};

struct reader {
    const struct source *source;
    uint64_t offset;
    struct bytes *list;
    /* For text only. */
    struct bytes window;
    uint64_t window_offset;
    size_t line_number;
    char line[LINE_SIZE]; /* its start, if it is longer */
    bool line_ended;
    bool after_image;
};

typedef bool record_reader(struct reader *reader, struct error *err);

static bool add_intrinsics(struct reader *reader, const struct colmap_intrinsics *intrinsics,
                           struct error *err)
{
    return bytes_append(reader->list, intrinsics, sizeof *intrinsics, err);
}

static bool add_image(struct reader *reader, struct colmap_image image, const char *name,
                      struct error *err)
{
    image.name = strdup(name);
    if (image.name ? bytes_append(reader->list, &image, sizeof image, err)
                   : error_out_of_memory(err))
        return true;
    free(image.name);
    return false;
}

static bool check_count(uint64_t count, struct error *err)
{
    return count <= CAMERA_COUNT_LIMIT ||
           unreadable(err, "it has more than the limit of %d entries", CAMERA_COUNT_LIMIT);
}

static bool take(struct reader *reader, void *out, size_t size, struct error *err)
{
    reader->offset += size;
    return source_read(reader->source, reader->offset - size, size, out, err);
}

static bool read_binary_intrinsics(struct reader *reader, struct error *err)
{
    struct {
        uint32_t id, model;
        uint64_t width, height;
    } head;
    if (!take(reader, &head, sizeof head, err))
        return false;
    if (head.model >= COUNT_OF(models))
        return unreadable(
            err, "camera %" PRIu32 " has the unknown model %" PRIu32 "; export the model as text",
            head.id, head.model);
    struct colmap_intrinsics intrinsics = {.id = head.id,
                                           .model = &models[head.model],
                                           .width = (double)head.width,
                                           .height = (double)head.height};
    return take(reader, intrinsics.parameters,
                strlen(intrinsics.model->parameters) * sizeof(double), err) &&
           add_intrinsics(reader, &intrinsics, err);
}

static bool read_binary_image(struct reader *reader, struct error *err)
{
    struct colmap_image image = {0};
    char name[COLMAP_NAME_SIZE + 1] = "";
    uint32_t id = 0;
    if (!take(reader, &id, sizeof id, err) || !take(reader, image.pose, sizeof image.pose, err) ||
        !take(reader, &image.intrinsics_id, sizeof image.intrinsics_id, err) ||
        !source_read(reader->source, reader->offset,
                     min_u64(reader->source->size - reader->offset, COLMAP_NAME_SIZE), name, err))
        return false;
    if (strlen(name) == COLMAP_NAME_SIZE)
        return unreadable(err, "an image's name is past the limit of %d bytes",
                          COLMAP_NAME_SIZE - 1);
    reader->offset += strlen(name) + 1;
    uint64_t points = 0;
    if (!take(reader, &points, sizeof points, err))
        return false;
    uint64_t size = min_u64(points, UINT64_MAX / POINT_SIZE) * POINT_SIZE;
    if (!source_check(reader->source, reader->offset, size, err))
        return false;
    reader->offset += size;
    return add_image(reader, image, name, err);
}

static bool read_binary(struct reader *reader, record_reader *read, struct error *err)
{
    uint64_t count = 0;
    bool done = take(reader, &count, sizeof count, err) && check_count(count, err);
    for (uint64_t i = 0; done && i < count; i++)
        done = read(reader, err);
    return done;
}

static bool next_line(struct reader *reader, struct error *err)
{
    size_t length = 0;
    reader->line_number++;
    reader->line_ended = false;
    while (!reader->line_ended && reader->offset < reader->source->size) {
        if (reader->offset == reader->window_offset + reader->window.size) {
            reader->window_offset = reader->offset;
            size_t size = min_u64(reader->source->size - reader->offset, WINDOW_SIZE);
            if (!source_load(reader->source, reader->offset, size, &reader->window, err))
                return false;
        }
        size_t used = reader->offset - reader->window_offset;
        const char *start = (const char *)reader->window.data + used;
        size_t size = (size_t)(strchrnul(start, '\n') - start);
        reader->line_ended = start[size] == '\n';
        if (!reader->line_ended && used + size < reader->window.size)
            return unreadable(err, "line %zu holds a NUL byte; save it as UTF-8",
                              reader->line_number);
        size_t kept = min_u64(size, LINE_SIZE - 1 - length);
        memcpy(reader->line + length, start, kept);
        length += kept;
        reader->offset += size + reader->line_ended;
    }
    while (length > 0 && strchr(BLANKS, reader->line[length - 1]))
        length--;
    reader->line[length] = '\0';
    return true;
}

/* Moves `text` past them and the blanks after. */
static bool scan_numbers(const char **text, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(*text, &end);
        if (end == *text || !strchr(BLANKS, *end))
            return false;
        *text = end + strspn(end, BLANKS);
    }
    return true;
}

static bool scan_id(const char **text, uint32_t *id)
{
    double number = 0;
    if (!scan_numbers(text, &number, 1) || !(number >= 0 && number <= UINT32_MAX))
        return false;
    *id = (uint32_t)number;
    return *id == number;
}

static bool read_text_intrinsics(struct reader *reader, struct error *err)
{
    const char *text = reader->line;
    struct colmap_intrinsics intrinsics = {0};
    bool read = scan_id(&text, &intrinsics.id);
    size_t length = strcspn(text, BLANKS);
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strlen(models[i].name) == length && strncmp(text, models[i].name, length) == 0)
            intrinsics.model = &models[i];
    text += length;
    read = read && scan_numbers(&text, &intrinsics.width, 1) &&
           scan_numbers(&text, &intrinsics.height, 1);
    if (read && intrinsics.model)
        read = scan_numbers(&text, intrinsics.parameters, strlen(intrinsics.model->parameters)) &&
               !*text;
    if (!read)
        return unreadable(
            err, "line %zu must be CAMERA_ID MODEL WIDTH HEIGHT and that model's parameters",
            reader->line_number);
    return add_intrinsics(reader, &intrinsics, err);
}

/* Points are numbers in threes, where an image has nine and then a name. */
static bool lists_points(const char *text)
{
    double point[3];
    for (int i = 0; i < 4 && *text; i++)
        if (!scan_numbers(&text, point, COUNT_OF(point)))
            return false;
    return true;
}

/* A line of points follows each image, but files written by hand leave out the empty ones. */
static bool read_text_image(struct reader *reader, struct error *err)
{
    const char *text = reader->line;
    if (reader->after_image && lists_points(text)) {
        reader->after_image = false;
        return true;
    }
    reader->after_image = true;
    struct colmap_image image = {0};
    uint32_t id = 0;
    if (!scan_id(&text, &id) || !scan_numbers(&text, image.pose, COUNT_OF(image.pose)) ||
        !scan_id(&text, &image.intrinsics_id) || !*text)
        return unreadable(err, "line %zu must be IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME",
                          reader->line_number);
    return add_image(reader, image, text, err);
}

/* People delete entries and leave the count in the comment, so that alone proves no cut. */
static bool read_text(struct reader *reader, record_reader *read, size_t entry_size,
                      struct error *err)
{
    static const char count_comment[] = "# Number of ";
    uint64_t declared = 0;
    while (reader->offset < reader->source->size) {
        if (!next_line(reader, err))
            return false;
        char *line = reader->line;
        memset(line, ' ', byte_order_mark_size(line, strlen(line)));
        line += strspn(line, BLANKS);
        if (strncmp(line, count_comment, strlen(count_comment)) == 0 && strchr(line, ':'))
            declared = strtoull(strchr(line, ':') + 1, NULL, 10);
        if (*line && *line != '#' &&
            !(read(reader, err) && check_count(reader->list->size / entry_size, err)))
            return reader->line_ended ? false : incomplete(err, "inside a line");
    }
    return reader->line_ended || reader->list->size / entry_size >= declared ||
           incomplete(err, "before the last of its entries");
}

static bool read_file(const struct source *source, record_reader *binary, record_reader *text,
                      size_t entry_size, struct bytes *list, struct error *err)
{
    uint64_t count = 0; /* text has no zeros where a count's high bytes are */
    if (!source_read(source, 0, sizeof count, &count, err))
        return false;
    struct reader reader = {.source = source, .list = list};
    bool done = count <= UINT32_MAX ? read_binary(&reader, binary, err)
                                    : read_text(&reader, text, entry_size, err);
    bytes_free(&reader.window);
    return done && (list->size > 0 || unreadable(err, "it lists none"));
}

bool colmap_read_intrinsics(const struct source *source, struct bytes *list, struct error *err)
{
    return read_file(source, read_binary_intrinsics, read_text_intrinsics,
                     sizeof(struct colmap_intrinsics), list, err) ||
           error_prefix(err, "COLMAP's file of cameras");
}

bool colmap_read_images(const struct source *source, struct bytes *list, struct error *err)
{
    return read_file(source, read_binary_image, read_text_image, sizeof(struct colmap_image), list,
                     err) ||
           error_prefix(err, "COLMAP's file of images");
}
