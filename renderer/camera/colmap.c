/* Joins COLMAP's images to their intrinsics. */
#include "renderer/camera/colmap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/camera/camera_build.h"

static int compare_ids(const void *a, const void *b)
{
    const struct colmap_intrinsics *first = a, *second = b;
    return (first->id > second->id) - (first->id < second->id);
}

static int compare_names(const void *a, const void *b)
{
    const struct colmap_image *first = a, *second = b;
    return strcmp(first->name, second->name);
}

static void take_parameter(struct camera *camera, char role, double value)
{
    if (role == 'f' || role == 'x')
        camera->fx = value;
    if (role == 'f' || role == 'y')
        camera->fy = value;
    if (role == 'u')
        camera->cx = value;
    if (role == 'v')
        camera->cy = value;
    if (role >= '0' && role < '0' + DISTORTION_LIMIT)
        camera->lens.distortion[role - '0'] = value;
}

static bool read_camera(const struct colmap_image *image, const struct bytes *all_intrinsics,
                        struct camera *camera, struct error *err)
{
    const struct colmap_intrinsics key = {.id = image->intrinsics_id};
    const struct colmap_intrinsics *intrinsics = bsearch(
        &key, all_intrinsics->data, all_intrinsics->size / sizeof key, sizeof key, compare_ids);
    if (!intrinsics)
        return unreadable(err, "it needs COLMAP's camera %" PRIu32 ", which is not listed", key.id);
    if (!camera_take_extrinsics(camera, m3_from_quaternion(image->pose), v3_load(image->pose + 4),
                                err) ||
        !camera_take_side(intrinsics->width, "WIDTH", &camera->width, err) ||
        !camera_take_side(intrinsics->height, "HEIGHT", &camera->height, err))
        return false;
    const struct colmap_model *model = intrinsics->model;
    if (!model || model->lens < 0)
        return camera_refuse_lens(camera, model ? model->name : "of an unknown model", err);
    camera->lens.kind = model->lens;
    for (size_t i = 0; model->parameters[i]; i++)
        take_parameter(camera, model->parameters[i], intrinsics->parameters[i]);
    return camera_check_lens(camera, "COLMAP's file of cameras", err);
}

/* COLMAP writes images in no fixed order, and trainers sort them by name. */
static bool fill(struct camera_set *set, struct colmap_image *images,
                 const struct bytes *intrinsics, struct error *err)
{
    const size_t size = sizeof(struct colmap_intrinsics);
    qsort(intrinsics->data, intrinsics->size / size, size, compare_ids);
    qsort(images, set->count, sizeof *images, compare_names);
    for (size_t i = 0; i < set->count; i++) {
        struct camera *camera = &set->cameras[i];
        struct error cause;
        if (!camera_take_name(camera, images[i].name, err) ||
            (!read_camera(&images[i], intrinsics, camera, &cause) &&
             !camera_lose(camera, &cause, err)))
            return false;
    }
    return true;
}

struct camera_set *camera_set_read_colmap(int cameras_fd, int images_fd,
                                          struct camera_text dataparser, struct error *err)
{
    struct source cameras_file, images_file;
    struct bytes intrinsics = {0}, list = {0};
    bool read = source_of_file(cameras_fd, &cameras_file, err) &&
                source_of_file(images_fd, &images_file, err) &&
                colmap_read_intrinsics(&cameras_file, &intrinsics, err) &&
                colmap_read_images(&images_file, &list, err);
    struct colmap_image *images = (struct colmap_image *)list.data;
    size_t count = list.size / sizeof *images;
    struct camera_set *set = read ? camera_set_create(CAMERAS_COLMAP, count, err) : NULL;
    if (set && !(fill(set, images, &intrinsics, err) &&
                 camera_set_apply_dataparser(set, dataparser, pose_identity, 1, err) &&
                 camera_set_finish(set, err))) {
        camera_set_destroy(set);
        set = NULL;
    }
    for (size_t i = 0; i < count; i++)
        free(images[i].name);
    bytes_free(&list);
    bytes_free(&intrinsics);
    return set;
}
