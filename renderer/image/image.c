#include "renderer/image/image.h"

void image_free(struct image *image)
{
    if (image->loan.end)
        image->loan.end(image->loan.handle);
    else
        bytes_free(&image->data);
    image->data = (struct bytes){0};
    image->loan = (struct loan){0};
}

size_t image_take_headroom(struct image *image)
{
    size_t room = image->headroom;
    image->data = (struct bytes){image->data.data - room, image->data.size + room,
                                 image->data.capacity + room};
    image->headroom = 0;
    return room;
}

bool image_copy_data(struct image *image, struct error *err)
{
    struct bytes copy = {0};
    bool copied = bytes_reserve_large(&copy, image->data.size, err) &&
                  bytes_append(&copy, image->data.data, image->data.size, err);
    image->data = copy;
    image->headroom = 0;
    return copied;
}
