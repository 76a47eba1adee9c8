#include "renderer/image/file.h"

#include <stdlib.h>
#include <string.h>

void image_file_free(struct image_file *file)
{
    if (file->release)
        file->release(file->allocation);
    *file = (struct image_file){0};
}

struct image_file image_file_take(struct bytes *bytes)
{
    struct image_file file = {
        .data = bytes->data, .size = bytes->size, .allocation = bytes->data, .release = free};
    *bytes = (struct bytes){0};
    return file;
}

static bool join_in_a_copy(const void *head, size_t head_size, const uint8_t *body,
                           size_t body_size, struct image_file *file, struct error *err)
{
    struct bytes whole = {0};
    bool joined = bytes_reserve_large(&whole, head_size + body_size, err) &&
                  bytes_append(&whole, head, head_size, err) &&
                  bytes_append(&whole, body, body_size, err);
    *file = image_file_take(&whole);
    return joined;
}

bool image_file_join(const void *head, size_t head_size, struct image *image, size_t headroom,
                     struct image_file *file, struct error *err)
{
    struct bytes *body = &image->data;
    if (head_size > headroom && image->loan.end)
        return join_in_a_copy(head, head_size, body->data + headroom, body->size - headroom, file,
                              err);
    if (head_size > headroom) {
        if (!bytes_reserve(body, head_size - headroom, err))
            return false;
        memmove(body->data + head_size, body->data + headroom, body->size - headroom);
        body->size += head_size - headroom;
        headroom = head_size;
    }
    size_t start = headroom - head_size;
    memcpy(body->data + start, head, head_size);
    *file = image_file_take(body);
    file->data += start;
    file->size -= start;
    if (image->loan.end) {
        file->release = image->loan.end;
        file->allocation = image->loan.handle;
        image->loan = (struct loan){0};
    }
    return true;
}
