/* DWAA and DWAB, which OpenEXR's core library lacks in 3.1, through its older interface. That gives
 * only half floats, which is all that these two keep of a colour. */
#include <ImfCRgbaFile.h>
#include <stdio.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/env/formats.h"
#include "renderer/env/texels.h"

enum { BAND_ROWS = 256 }; /* a block of DWAB */

struct reading {
    char path[32];
    int left, top;
    const struct primaries *primaries;
    struct env_map *map;
};

/* The file is opened anew, and may have been rewritten since its header was checked. */
static bool has_window(const ImfInputFile *file, const struct reading *reading)
{
    int left = 0, top = 0, right = 0, bottom = 0;
    ImfHeaderDataWindow(ImfInputHeader(file), &left, &top, &right, &bottom);
    return left == reading->left && top == reading->top &&
           (int64_t)right - left + 1 == reading->map->width &&
           (int64_t)bottom - top + 1 == reading->map->height;
}

static bool read_band(void *context, size_t band, unsigned worker, struct error *err)
{
    (void)worker;
    const struct reading *reading = context;
    struct env_map *map = reading->map;
    size_t first = band * BAND_ROWS, rows = min_u64(BAND_ROWS, map->height - first);
    ImfRgba *pixels = calloc(rows * map->width, sizeof *pixels);
    if (!pixels)
        return error_out_of_memory(err);
    int top = reading->top + (int)first;
    ImfRgba *origin = pixels - reading->left - (ptrdiff_t)top * map->width;
    ImfInputFile *file = ImfOpenInputFile(reading->path);
    bool read = file && has_window(file, reading) &&
                ImfInputSetFrameBuffer(file, origin, 1, map->width) &&
                ImfInputReadPixels(file, top, top + (int)rows - 1);
    if (file)
        ImfCloseInputFile(file);
    for (size_t i = 0; read && i < rows * map->width; i++)
        map->texels[first * map->width + i] =
            primaries_encode(reading->primaries, (const float[]){ImfHalfToFloat(pixels[i].r),
                                                                 ImfHalfToFloat(pixels[i].g),
                                                                 ImfHalfToFloat(pixels[i].b)});
    free(pixels);
    return read || damaged(err, "its DWA blocks cannot be decoded");
}

bool openexr_read_dwa(int fd, int left, int top, const struct primaries *primaries,
                      struct env_map *map, struct error *err)
{
    struct reading reading = {.left = left, .top = top, .primaries = primaries, .map = map};
    snprintf(reading.path, sizeof reading.path, "/proc/self/fd/%d", fd);
    return parallel_for(divide_up(map->height, BAND_ROWS), read_band, &reading, err);
}
