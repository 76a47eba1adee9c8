/* Radiance pictures (.hdr): a text header, then rows of RGBE, flat or in either kind of run. */
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/env/formats.h"
#include "renderer/env/texels.h"

enum { WINDOW_SIZE = 1 << 20 };

/* The part of the file that is in memory. */
struct window {
    const struct source *source;
    struct bytes bytes;
    uint64_t start; /* in the file */
    const uint8_t *next, *end;
};

struct header {
    long long width, height;
    bool bottom_up, mirrored;
    struct primaries primaries;
};

/* Afterwards `wanted` bytes follow `next`, or all that the file has left. */
static bool window_fill(struct window *window, size_t wanted, struct error *err)
{
    if (window->next) {
        if ((size_t)(window->end - window->next) >= wanted)
            return true;
        window->start += (uint64_t)(window->next - window->bytes.data);
    }
    size_t size = min_u64(window->source->size - window->start, WINDOW_SIZE);
    if (!source_load(window->source, window->start, size, &window->bytes, err))
        return false;
    window->next = window->bytes.data;
    window->end = window->next + size;
    return true;
}

/* Gives the start of the next line, with no line ending. */
static bool read_line(struct window *window, char *line, size_t capacity, struct error *err)
{
    const uint8_t *newline = memchr(window->next, '\n', (size_t)(window->end - window->next));
    if (!newline && window->source->size > WINDOW_SIZE)
        return unreadable(err, "its header does not end within %d bytes", WINDOW_SIZE);
    if (!newline)
        return incomplete(err, "inside the header");
    size_t length = min_u64((uint64_t)(newline - window->next), capacity - 1);
    memcpy(line, window->next, length);
    line[length] = 0;
    line[strcspn(line, "\r")] = 0;
    window->next = newline + 1;
    return true;
}

/* One half of "-Y 512 +X 1024". */
static bool parse_axis(char **text, char axis, char sign, bool *has_sign, long long *size)
{
    char *at = *text + strspn(*text, " \t");
    if ((at[0] != '+' && at[0] != '-') || at[1] != axis)
        return false;
    *has_sign = at[0] == sign;
    *size = strtoll(at + 2, text, 10);
    return *text != at + 2;
}

static struct primaries parse_primaries(char *text)
{
    double xy[8];
    for (size_t i = 0; i < COUNT_OF(xy); i++)
        xy[i] = strtod(text, &text);
    return primaries_of(xy);
}

/* EXPOSURE and COLORCORR record what has been done to the pixels. Undoing it would make a map light
 * a scene otherwise than it does in Blender. */
static bool read_header(struct window *window, struct header *header, struct error *err)
{
    char line[256];
    if (!window_fill(window, WINDOW_SIZE, err))
        return false;
    do {
        if (!read_line(window, line, sizeof line, err))
            return false;
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "32-bit_rle_rgbe"))
            return unreadable(err, "it has %.80s; only FORMAT=32-bit_rle_rgbe is read", line);
        if (strncmp(line, "PRIMARIES=", 10) == 0)
            header->primaries = parse_primaries(line + 10);
    } while (line[0]);
    if (!read_line(window, line, sizeof line, err))
        return false;
    char *text = line;
    if (!parse_axis(&text, 'Y', '+', &header->bottom_up, &header->height) ||
        !parse_axis(&text, 'X', '-', &header->mirrored, &header->width))
        return unreadable(err, "its size line is \"%.80s\", not of the form \"-Y 512 +X 1024\"",
                          line);
    return true;
}

static bool refuse_run(struct error *err)
{
    return unreadable(err, "it is damaged: a run of pixels does not fit its row");
}

/* One byte of each texel of a row, four bytes apart in `out`. */
static bool read_plane(struct window *window, uint8_t *out, size_t width, struct error *err)
{
    const uint8_t *next = window->next;
    for (size_t x = 0; x < width;) {
        size_t left = (size_t)(window->end - next);
        if (left < 2)
            return incomplete(err, "inside the pixels");
        size_t code = *next++;
        bool repeats = code > 128;
        size_t count = repeats ? code - 128 : code;
        size_t stored = repeats ? 1 : count;
        if (count == 0 || count > width - x)
            return refuse_run(err);
        if (stored >= left)
            return incomplete(err, "inside the pixels");
        for (size_t i = 0; i < count; i++)
            out[4 * (x + i)] = next[repeats ? 0 : i];
        next += stored;
        x += count;
    }
    window->next = next;
    return true;
}

/* Mantissas of 1, 1, 1 repeat the last texel; several in a row spell a longer count. */
static bool read_flat_row(struct window *window, uint32_t *row, size_t width, struct error *err)
{
    unsigned shift = 0;
    for (size_t x = 0; x < width; window->next += 4) {
        if (window->end - window->next < 4)
            return incomplete(err, "inside the pixels");
        uint32_t texel = 0;
        memcpy(&texel, window->next, sizeof texel);
        if ((texel & 0xffffff) != 0x010101) {
            row[x++] = texel;
            shift = 0;
            continue;
        }
        size_t count = (size_t)(texel >> 24) << shift;
        if (x == 0 || shift > 8 || count > width - x)
            return refuse_run(err);
        for (; count > 0; count--, x++)
            row[x] = row[x - 1];
        shift += 8;
    }
    return true;
}

static bool read_row(struct window *window, uint32_t *row, size_t width, struct error *err)
{
    if (!window_fill(window, 12 * width + 256, err)) /* more than any valid row takes */
        return false;
    const uint8_t *mark = window->next;
    if (width < 8 || window->end - mark < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128)
        return read_flat_row(window, row, width, err);
    if ((size_t)(mark[2] << 8 | mark[3]) != width)
        return unreadable(err, "it is damaged: a row is not as wide as the header says");
    window->next += 4;
    for (int plane = 0; plane < 4; plane++)
        if (!read_plane(window, (uint8_t *)row + plane, width, err))
            return false;
    return true;
}

static void mirror(uint32_t *row, size_t width)
{
    for (size_t x = 0; x < width / 2; x++) {
        uint32_t left = row[x];
        row[x] = row[width - 1 - x];
        row[width - 1 - x] = left;
    }
}

static void convert(const struct primaries *primaries, uint32_t *row, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        float rgb[3];
        rgbe_decode(row[x], rgb);
        row[x] = primaries_encode(primaries, rgb);
    }
}

/* Pages of the map are touched only as rows arrive, so a false header costs no memory. */
static bool read_rows(struct window *window, const struct header *header, struct env_map *map,
                      struct error *err)
{
    for (size_t y = 0; y < map->height; y++) {
        uint32_t *row = map->texels + (header->bottom_up ? map->height - 1 - y : y) * map->width;
        if (!read_row(window, row, map->width, err))
            return false;
        if (header->mirrored)
            mirror(row, map->width);
        if (header->primaries.differ)
            convert(&header->primaries, row, map->width);
    }
    return true;
}

struct env_map *radiance_read(const struct source *source, struct error *err)
{
    struct window window = {.source = source};
    struct header header = {0};
    struct env_map *map = NULL;
    if (read_header(&window, &header, err))
        map = env_map_create(header.width, header.height, err);
    if (map && !read_rows(&window, &header, map, err)) {
        env_map_destroy(map);
        map = NULL;
    }
    bytes_free(&window.bytes);
    return map;
}
