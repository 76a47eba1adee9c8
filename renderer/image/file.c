#include "renderer/image/file.h"

#include <stdlib.h>
#include <string.h>

void image_file_free(struct image_file *file)
{
    free(file->allocation);
    *file = (struct image_file){0};
}

struct image_file image_file_take(struct bytes *bytes)
{
    struct image_file file = {.data = bytes->data, .size = bytes->size, .allocation = bytes->data};
    *bytes = (struct bytes){0};
    return file;
}

bool image_file_join(const void *head, size_t head_size, struct bytes *body, size_t headroom,
                     struct image_file *file, struct error *err)
{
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
    return true;
}
