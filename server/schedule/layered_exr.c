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
    struct layer_order order;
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

/* Fills in the parameters, the picture but for its floats, and the modes to draw. */
static bool plan_assembly(const struct sequence *sequence, struct assembly *assembly,
                          struct error *err)
{
    struct frame frame;
    if (!sequence_frame(sequence, 0, &assembly->params, &frame, err))
        return false;
    struct exr_picture *picture = &assembly->picture;
    struct layer_order *order = &assembly->order;
    *picture = (struct exr_picture){.width = frame.camera.width, .height = frame.camera.height};
    *order = (struct layer_order){.take = assemble, .context = assembly};
    uint64_t size = 0;
    for (int mode = 0; mode < MODE_LIMIT; mode++) {
        if (!(assembly->params.layers >> mode & 1))
            continue;
        frame.params.mode = order->modes[order->count++] = mode;
        unsigned channels = frame_channel_count(&frame);
        picture->layers[picture->layer_count++] =
            (struct exr_layer){.name = param_table[PARAM_MODE].words[mode], .channels = channels};
        size += sizeof(float) * channels * picture->width * picture->height;
    }
    if (size > SIZE_LIMIT)
        return error_set(err, ERROR_TOO_LARGE,
                         "an EXR of layers is limited to 1 GiB: ask for fewer, or use format=npz");
    return true;
}

bool layered_exr_check(const struct sequence *sequence, struct error *err)
{
    struct assembly assembly;
    return plan_assembly(sequence, &assembly, err);
}

bool produce_layered_exr(const struct production *production, struct image_file *file,
                         struct production_report *report, struct error *err)
{
    struct assembly assembly = {.file = file};
    return plan_assembly(production->sequence, &assembly, err) &&
           produce_layers(production, &assembly.order, report, err);
}
