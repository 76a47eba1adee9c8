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

bool image_copy_data(struct image *image, struct error *err)
{
    struct bytes copy = {0};
    bool copied = bytes_append(&copy, image->data.data, image->data.size, err);
    image->data = copy;
    return copied;
}
