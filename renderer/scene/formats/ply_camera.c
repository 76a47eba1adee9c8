#include "renderer/scene/formats/ply_camera.h"

#include "renderer/scene/formats/ply_rows.h"

enum { NUMBER_LIMIT = 16 };

/* An element with one number in each row. */
struct numbers {
    uint64_t count; /* 0 if there is no such element */
    double at[NUMBER_LIMIT];
};

static bool read_numbers(const struct source *source, const struct ply_header *ply,
                         const char *name, struct numbers *numbers, struct error *err)
{
    const struct ply_element *element = ply_element(ply, name);
    if (!element || element->property_count != 1 || element->count == 0 ||
        element->count > NUMBER_LIMIT)
        return true;
    struct ply_rows rows;
    struct batch batch = {.count = (uint32_t)element->count};
    const float *values =
        ply_rows_open(&rows, source, ply, element, err) ? ply_rows_read(&rows, &batch, err) : NULL;
    for (; values && numbers->count < element->count; numbers->count++)
        numbers->at[numbers->count] = values[numbers->count];
    batch_free(&batch);
    ply_rows_close(&rows);
    return numbers->count > 0;
}

/* A 3x3 matrix by rows; or, in the older layout, fx, fy, width and height. */
static bool take_intrinsics(struct camera *camera, const struct numbers *intrinsic,
                            const struct numbers *size, struct error *err)
{
    const double *k = intrinsic->at;
    bool older = intrinsic->count == 4;
    const double *sides = older ? k + 2 : size->at;
    camera->fx = k[0];
    camera->fy = older ? k[1] : k[4];
    camera->cx = older ? sides[0] / 2 : k[2];
    camera->cy = older ? sides[1] / 2 : k[5];
    return (older || intrinsic->count == 9) &&
           camera_take_side(sides[0], "width", &camera->width, err) &&
           camera_take_side(sides[1], "height", &camera->height, err) &&
           camera_check_lens(camera, "intrinsic", err);
}

/* From the world to the camera, by rows; the older 3x4 has its rotation transposed. */
static bool take_extrinsics(struct camera *camera, const struct numbers *extrinsic,
                            struct error *err)
{
    const double *matrix = extrinsic->count == 0 ? pose_identity : extrinsic->at;
    struct m3 columns = pose_axes(matrix);
    return (extrinsic->count == 0 || extrinsic->count == 12 || extrinsic->count == 16) &&
           camera_take_extrinsics(camera, extrinsic->count == 12 ? columns : m3_transpose(columns),
                                  pose_position(matrix), err);
}

bool ply_camera_read(const struct source *source, const struct ply_header *ply,
                     struct splat_header *header, struct error *err)
{
    struct numbers extrinsic = {0}, intrinsic = {0}, size = {0};
    if (!ply_element(ply, "intrinsic"))
        return true;
    if (!read_numbers(source, ply, "extrinsic", &extrinsic, err) ||
        !read_numbers(source, ply, "intrinsic", &intrinsic, err) ||
        !read_numbers(source, ply, "image_size", &size, err))
        return false;
    struct camera camera = {0};
    struct error ignored;
    if (!take_intrinsics(&camera, &intrinsic, &size, &ignored) ||
        !take_extrinsics(&camera, &extrinsic, &ignored)) {
        header->notices |= notice_bit(NOTICE_BAD_CAMERA);
        return true;
    }
    header->camera = camera;
    header->has_camera = header->up_is_stated = true;
    v3_store(header->up, v3_sub((struct v3){0}, v3_load(camera.axes[1])));
    return true;
}
