#include "server/schedule/batch_arrays.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/params/keys.h"
#include "renderer/params/param_table.h"
#include "renderer/plan/plan.h"

static int compare_arrays(const void *first, const void *second)
{
    const struct batch_array *a = first, *b = second;
    if (a->splatting != b->splatting)
        return a->splatting - b->splatting;
    uint64_t a_size = npy_data_size(&a->shape), b_size = npy_data_size(&b->shape);
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return a->mode - b->mode;
}

static bool add_layer(const struct sequence *sequence, const struct frame_params *params, int mode,
                      struct batch_arrays *arrays, struct error *err)
{
    struct frame frame;
    if (!sequence_layer(sequence, params, mode, &frame, err))
        return false;
    struct frame_plan plan;
    frame_plan_make(&frame, &(struct plan_sources){.info = sequence->info}, &plan);
    arrays->items[arrays->count++] =
        (struct batch_array){.name = param_table[PARAM_MODE].words[mode],
                             .mode = mode,
                             .splatting = frame_plan_splatting(&plan),
                             .shape = npy_shape_of(&plan.output.image)};
    return true;
}

static void add_matrix(struct batch_arrays *arrays, const char *name, uint32_t side)
{
    arrays->items[arrays->count++] = (struct batch_array){
        .name = name, .mode = NO_MODE, .shape = {sizeof(double), 2, {side, side}}};
}

static bool keep_camera(const struct frame_camera *camera, struct batch_arrays *arrays,
                        struct error *err)
{
    double pose[16] = {[15] = 1};
    pose_store(pose, m3_load(camera->axes), v3_load(camera->eye));
    const double intrinsics[9] = {camera->fx, 0, camera->cx, 0, camera->fy, camera->cy, 0, 0, 1};
    struct batch_array *end = arrays->items + arrays->count;
    return bytes_append(&end[-2].kept, pose, sizeof pose, err) &&
           bytes_append(&end[-1].kept, intrinsics, sizeof intrinsics, err);
}

static bool check_like_first(const struct frame *first, const struct frame *frame,
                             struct error *err)
{
    const struct frame_params *a = &first->params, *b = &frame->params;
    const char *const *words = param_table[PARAM_MODE].words;
    if (a->width != b->width || a->height != b->height)
        return error_set_field(err, a->width != b->width ? "width" : "height",
                               "an array's frames have one size, but this is %dx%d and the first "
                               "is %dx%d: give width and height",
                               b->width, b->height, a->width, a->height);
    if (!a->layers && a->mode != b->mode)
        return error_set_field(err, "mode",
                               "an array's frames have one mode, but this is %s and the first is "
                               "%s: give mode or layers beside keys",
                               words[b->mode], words[a->mode]);
    bool a_is_clear = a->background.kind == BACKGROUND_TRANSPARENT;
    bool b_is_clear = b->background.kind == BACKGROUND_TRANSPARENT;
    return a->dtype != DTYPE_UINT8 || a_is_clear == b_is_clear ||
           error_set_field(err, "background",
                           "with dtype=uint8, background is transparent in all frames or in none");
}

static bool blame_frame(const struct sequence *sequence, int index, struct error *err)
{
    if (sequence->request->keys && !sequence->flight)
        return key_blame((size_t)index, err);
    return error_prefix(err, "frame %d", index);
}

bool batch_arrays_plan(const struct sequence *sequence, struct batch_arrays *arrays,
                       struct error *err)
{
    struct frame_params params;
    struct frame first, frame;
    if (!sequence_frame(sequence, 0, &params, &first, err))
        return false;
    uint32_t layers = params.layers ? params.layers : 1U << first.params.mode;
    for (int mode = 0; mode < MODE_LIMIT; mode++)
        if (layers >> mode & 1 && !add_layer(sequence, &params, mode, arrays, err))
            return false;
    qsort(arrays->items, arrays->count, sizeof *arrays->items, compare_arrays);
    bool has_cameras = params.format == FORMAT_NPZ;
    if (has_cameras) {
        add_matrix(arrays, "pose", 4);
        add_matrix(arrays, "intrinsics", 3);
    }
    for (int index = 0; index < sequence->count; index++) {
        if (!sequence_frame(sequence, index, &params, &frame, err) ||
            (has_cameras && !keep_camera(&frame.camera, arrays, err)))
            return false;
        if (!check_like_first(&first, &frame, err))
            return blame_frame(sequence, index, err);
    }
    return true;
}

void batch_arrays_free(struct batch_arrays *arrays)
{
    for (size_t i = 0; i < arrays->count; i++)
        bytes_free(&arrays->items[i].kept);
}
