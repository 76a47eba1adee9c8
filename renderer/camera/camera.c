#include "renderer/camera/camera.h"

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "renderer/base/source.h"

bool camera_take_pose(struct camera *camera, struct m3 axes, struct v3 eye, struct error *err)
{
    if (!axes_are_square(axes) || !axes_straighten(&axes))
        return unreadable(err, "its matrix is not a rotation");
    if (!(v3_length(eye) < LENGTH_LIMIT))
        return unreadable(err, "its position is no number, or past the limit of %g", LENGTH_LIMIT);
    m3_store(camera->axes, axes);
    v3_store(camera->eye, eye);
    return true;
}

bool camera_take_extrinsics(struct camera *camera, struct m3 rotation, struct v3 translation,
                            struct error *err)
{
    struct v3 eye = v3_scale(m3_apply(m3_inverse(rotation), translation), -1);
    return camera_take_pose(camera, rotation, eye, err);
}

bool camera_take_side(double value, const char *name, int *side, struct error *err)
{
    value = round(value);
    if (!(value >= 1 && value <= CAMERA_SIDE_LIMIT))
        return unreadable(err, "\"%s\" must be a number from 1 to %d", name, CAMERA_SIDE_LIMIT);
    *side = (int)value;
    return true;
}

static bool is_focal_length(double pixels)
{
    return pixels > 1 / PIXEL_LIMIT && pixels < PIXEL_LIMIT;
}

bool camera_check_lens(struct camera *camera, const char *focal_names, struct error *err)
{
    if (camera->lens.kind == LENS_EQUIRECT) {
        camera->fx = camera->width / (2 * M_PI);
        camera->fy = camera->height / M_PI;
        camera->cx = camera->width / 2.0;
        camera->cy = camera->height / 2.0;
    }
    if (!is_focal_length(camera->fx) || !is_focal_length(camera->fy))
        return unreadable(err, "it needs a positive focal length from %s", focal_names);
    if (!(fabs(camera->cx) < PIXEL_LIMIT && fabs(camera->cy) < PIXEL_LIMIT))
        return unreadable(err, "\"cx\" and \"cy\" must be numbers of pixels");
    for (int i = 0; i < DISTORTION_LIMIT; i++)
        if (!(fabs(camera->lens.distortion[i]) <= DISTORTION_VALUE_LIMIT))
            return unreadable(err, "its distortion must be numbers of at most %g",
                              DISTORTION_VALUE_LIMIT);
    if (camera->lens.kind == LENS_OPENCV && !lens_is_distorted(&camera->lens))
        camera->lens.kind = LENS_PINHOLE;
    return true;
}

uint64_t camera_hash(uint64_t hash, const struct camera *camera)
{
    const double intrinsics[] = {camera->width, camera->height, camera->fx,       camera->fy,
                                 camera->cx,    camera->cy,     camera->lens.kind};
    double pose[12];
    pose_store(pose, m3_load(camera->axes), v3_load(camera->eye));
    hash = hash_numbers(hash_numbers(hash, intrinsics, COUNT_OF(intrinsics)), pose, 12);
    return hash_numbers(hash, camera->lens.distortion, DISTORTION_LIMIT);
}
