#include "renderer/image/apng.h"

#include <string.h>

#include "renderer/image/big_endian.h"
#include "renderer/image/png_chunks.h"

enum { IHDR_OFFSET = SIGNATURE_SIZE + CHUNK_DATA_OFFSET, FCTL_SIZE = 26 };
enum { SIDES_SIZE = 8 }; /* the width and the height, with which IHDR starts */

static bool append_start(struct apng *apng, const uint8_t *ihdr, struct error *err)
{
    uint8_t control[8] = {0}; /* the frames, then 0 to play for ever */
    store_big32(control, apng->frame_count);
    return png_append_start(&apng->file, ihdr, apng->query, err) &&
           png_append_chunk(&apng->file, "acTL", control, sizeof control, NULL, 0, err);
}

/* A sweep has one depth, so frames of one size can differ only in having alpha. */
static bool check_like_first(const struct apng *apng, const uint8_t *ihdr, struct error *err)
{
    const uint8_t *first = apng->file.data + IHDR_OFFSET;
    if (memcmp(first, ihdr, SIDES_SIZE) != 0)
        return error_set_field(
            err, "frames",
            "the frames of an animated PNG must have one size, but frame 0 is %ux%u and frame "
            "%u is %ux%u; give one width and height, or ask for each frame by itself",
            load_big32(first), load_big32(first + 4), apng->frames_added, load_big32(ihdr),
            load_big32(ihdr + 4));
    return memcmp(first, ihdr, IHDR_SIZE) == 0 ||
           error_set_field(err, "background",
                           "in an animated PNG, background is transparent in all frames or in "
                           "none, but frames 0 and %u differ",
                           apng->frames_added);
}

/* The zeros mean: at the top left, replacing all that was there. */
static bool append_frame_control(struct apng *apng, const uint8_t *ihdr, struct error *err)
{
    uint8_t control[FCTL_SIZE] = {0};
    store_big32(control, apng->sequence++);
    memcpy(control + 4, ihdr, SIDES_SIZE);
    store_big16(control + 20, 1);
    store_big16(control + 22, APNG_FRAMES_PER_SECOND);
    return png_append_chunk(&apng->file, "fcTL", control, sizeof control, NULL, 0, err);
}

static bool append_data(struct apng *apng, const uint8_t *chunk, struct error *err)
{
    size_t size = load_big32(chunk);
    if (apng->frames_added == 0)
        return bytes_append(&apng->file, chunk, size + CHUNK_OVERHEAD, err);
    uint8_t sequence[4];
    store_big32(sequence, apng->sequence++);
    return png_append_chunk(&apng->file, "fdAT", sequence, sizeof sequence,
                            chunk + CHUNK_DATA_OFFSET, size, err);
}

bool apng_add(struct apng *apng, const struct image_file *frame, struct error *err)
{
    if (apng->file.size + frame->size > APNG_SIZE_LIMIT)
        return error_set(err, ERROR_TOO_LARGE,
                         "an animated PNG is limited to 1 GiB, which frame %u of %u would pass; "
                         "ask for fewer or smaller frames, or for each frame by itself",
                         apng->frames_added, apng->frame_count);
    const uint8_t *ihdr = frame->data + IHDR_OFFSET;
    bool fits =
        apng->frames_added == 0 ? append_start(apng, ihdr, err) : check_like_first(apng, ihdr, err);
    if (!fits || !append_frame_control(apng, ihdr, err))
        return false;
    for (size_t at = SIGNATURE_SIZE; at < frame->size;) {
        const uint8_t *chunk = frame->data + at;
        if (memcmp(chunk + 4, "IDAT", 4) == 0 && !append_data(apng, chunk, err))
            return false;
        at += load_big32(chunk) + CHUNK_OVERHEAD;
    }
    apng->frames_added++;
    return true;
}

bool apng_finish(struct apng *apng, struct image_file *file, struct error *err)
{
    if (!png_append_chunk(&apng->file, "IEND", NULL, 0, NULL, 0, err))
        return false;
    *file = image_file_take(&apng->file);
    return true;
}

void apng_free(struct apng *apng)
{
    bytes_free(&apng->file);
}
