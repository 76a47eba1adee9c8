#include "server/schedule/layered_exr.h"

#include "renderer/base/numbers.h"
#include "renderer/image/exr.h"
#include "renderer/params/param_table.h"
#include "renderer/params/query.h"
#include "server/schedule/layers.h"

#define SIZE_LIMIT GIB

struct assembly {
    struct exr_picture picture;
    struct frame_params params;
    struct image_file *file;
};

static bool assemble(void *context, int frame, const struct image *images, struct error *err)
{
    (void)frame;
    struct assembly *assembly = context;
    for (size_t i = 0; i < assembly->picture.layer_count; i++)
        assembly->picture.layers[i].floats = images[i].data.data;
    struct bytes query = {0};
    bool made = frame_params_query(&assembly->params, &query, err) &&
                exr_encode_layers(&assembly->picture, &assembly->params, (const char *)query.data,
                                  assembly->file, err);
    bytes_free(&query);
    return made;
}

bool produce_layered_exr(const struct production *production, struct image_file *file,
                         struct production_report *report, struct error *err)
{
    struct assembly assembly = {.file = file};
    struct frame frame;
    if (!sequence_frame(production->sequence, 0, &assembly.params, &frame, err))
        return false;
    struct exr_picture *picture = &assembly.picture;
    *picture = (struct exr_picture){.width = frame.camera.width, .height = frame.camera.height};
    struct layer_order layers = {.take = assemble, .context = &assembly};
    uint64_t size = 0;
    for (int mode = 0; mode < MODE_LIMIT; mode++) {
        if (!(assembly.params.layers >> mode & 1))
            continue;
        frame.params.mode = layers.modes[layers.count++] = mode;
        unsigned channels = frame_channel_count(&frame);
        picture->layers[picture->layer_count++] =
            (struct exr_layer){.name = param_table[PARAM_MODE].words[mode], .channels = channels};
        size += sizeof(float) * channels * picture->width * picture->height;
    }
    if (size > SIZE_LIMIT)
        return error_set(err, ERROR_TOO_LARGE,
                         "an EXR of layers is limited to 1 GiB: ask for fewer, or use format=npz");
    return produce_layers(production, &layers, report, err);
}
