#include "renderer/camera/camera_set.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "renderer/base/geometry.h"
#include "renderer/base/json_parse.h"
#include "renderer/base/json_text.h"
#include "renderer/base/numbers.h"
#include "renderer/camera/camera_survey.h"

enum { CAMERA_SIDE_LIMIT = 1000000, NERF_SIDE = 800, VALUE_LIMIT_MILLIONS = 2 };

/* One camera's object, and the file's, which holds what the cameras share. */
struct entry {
    const json_t *own, *shared;
};

static const json_t *member(struct entry entry, const char *key)
{
    const json_t *value = json_object_get(entry.own, key);
    if (!value || json_is_null(value))
        value = json_object_get(entry.shared, key);
    return json_is_null(value) ? NULL : value;
}

/* Minus infinity if it is there but is no number, which the range checks then refuse. */
static double number_or(struct entry entry, const char *key, double absent)
{
    const json_t *value = member(entry, key);
    if (!value)
        return absent;
    return json_is_number(value) ? json_number_value(value) : -INFINITY;
}

static bool read_size(struct entry entry, const char *key, double absent, int *size,
                      struct error *err)
{
    double value = round(number_or(entry, key, absent));
    if (!(value >= 1 && value <= CAMERA_SIDE_LIMIT))
        return error_set(err, ERROR_UNREADABLE, "\"%s\" must be a number from 1 to %d", key,
                         CAMERA_SIDE_LIMIT);
    *size = (int)value;
    return true;
}

static bool read_matrix(const json_t *object, const char *key, double pose[12], struct error *err)
{
    double numbers[16];
    size_t count = json_read_numbers(json_object_get(object, key), numbers, COUNT_OF(numbers));
    if (count != 12 && (count != 16 || !pose_has_last_row(numbers)))
        return error_set(err, ERROR_UNREADABLE,
                         "\"%s\" must be a matrix by rows: 3x4, or 4x4 ending in 0, 0, 0, 1", key);
    memcpy(pose, numbers, 12 * sizeof *pose);
    return true;
}

static bool place(struct camera *camera, struct m3 axes, struct v3 eye, struct error *err)
{
    if (!axes_are_square(axes) || !axes_straighten(&axes))
        return error_set(err, ERROR_UNREADABLE, "its matrix is not a rotation");
    if (!(v3_length(eye) < LENGTH_LIMIT))
        return error_set(err, ERROR_UNREADABLE, "its position is past the limit of %g",
                         LENGTH_LIMIT);
    m3_store(camera->axes, axes);
    v3_store(camera->eye, eye);
    return true;
}

static bool read_opengl_pose(struct entry entry, const char *key, struct camera *camera,
                             struct error *err)
{
    double pose[12] = {0};
    return read_matrix(entry.own, key, pose, err) &&
           place(camera, axes_from_opengl(pose_axes(pose)), pose_position(pose), err);
}

static bool is_pinhole_model(const json_t *model)
{
    static const char *const names[] = {"perspective", "PINHOLE", "SIMPLE_PINHOLE", "OPENCV",
                                        "FULL_OPENCV", "RADIAL",  "SIMPLE_RADIAL"};
    for (size_t i = 0; i < COUNT_OF(names) && json_is_string(model); i++)
        if (strcasecmp(json_string_value(model), names[i]) == 0)
            return true;
    return !model;
}

static enum camera_lens read_lens(struct entry entry)
{
    static const char *const keys[] = {"k1", "k2", "k3", "k4", "p1", "p2"};
    if (!is_pinhole_model(member(entry, "camera_model")) ||
        !is_pinhole_model(member(entry, "camera_type")) ||
        json_is_true(member(entry, "is_fisheye")))
        return LENS_UNSUPPORTED;
    const json_t *listed = member(entry, "distortion_params");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (number_or(entry, keys[i], 0) != 0 || json_number_value(json_array_get(listed, i)) != 0)
            return LENS_DISTORTED;
    return LENS_PINHOLE;
}

/* A missing focal length is NaN, and follows the other. */
static bool set_intrinsics(struct entry entry, struct camera *camera, double fx, double fy,
                           const char *keys, struct error *err)
{
    camera->lens = read_lens(entry);
    if (camera->lens == LENS_UNSUPPORTED && !(fx > 0) && !(fy > 0))
        fy = camera->height; /* a panorama has none, and is only listed */
    camera->fx = isnan(fx) ? fy : fx;
    camera->fy = isnan(fy) ? fx : fy;
    if (!(fmin(camera->fx, camera->fy) > 1 / PIXEL_LIMIT &&
          fmax(camera->fx, camera->fy) < PIXEL_LIMIT))
        return error_set(err, ERROR_UNREADABLE, "it needs a positive focal length from %s", keys);
    camera->cx = number_or(entry, "cx", camera->width / 2.0);
    camera->cy = number_or(entry, "cy", camera->height / 2.0);
    return (fabs(camera->cx) < PIXEL_LIMIT && fabs(camera->cy) < PIXEL_LIMIT) ||
           error_set(err, ERROR_UNREADABLE, "\"cx\" and \"cy\" must be numbers of pixels");
}

static double focal_from_angle(double fov, int size)
{
    return fov <= 0 || fov >= M_PI ? 0 : focal_from_fov(fov, size);
}

static bool read_inria(struct entry entry, struct camera *camera, struct error *err)
{
    double position[3];
    double rotation[9];
    if (json_read_numbers(member(entry, "position"), position, 3) != 3)
        return error_set(err, ERROR_UNREADABLE, "\"position\" must be 3 numbers");
    if (json_read_numbers(member(entry, "rotation"), rotation, 9) != 9)
        return error_set(err, ERROR_UNREADABLE, "\"rotation\" must be 3 rows of 3 numbers");
    struct m3 columns = {{v3_load(rotation), v3_load(rotation + 3), v3_load(rotation + 6)}};
    return place(camera, m3_transpose(columns), v3_load(position), err) &&
           read_size(entry, "width", NAN, &camera->width, err) &&
           read_size(entry, "height", NAN, &camera->height, err) &&
           set_intrinsics(entry, camera, number_or(entry, "fx", NAN), number_or(entry, "fy", NAN),
                          "\"fx\" and \"fy\"", err);
}

/* Some exporters leave the size to the images. Then the lens may tell it. */
static double implied_side(struct entry entry, const char *focal, const char *angle,
                           const char *centre)
{
    double side = number_or(entry, focal, NAN) / focal_from_angle(number_or(entry, angle, NAN), 1);
    if (!isfinite(side))
        side = 2 * number_or(entry, centre, NAN);
    return side >= 1 ? side : NERF_SIDE;
}

static bool read_transform(struct entry entry, struct camera *camera, struct error *err)
{
    double width = implied_side(entry, "fl_x", "camera_angle_x", "cx");
    double height =
        implied_side(entry, member(entry, "fl_y") ? "fl_y" : "fl_x", "camera_angle_y", "cy");
    if (!read_opengl_pose(entry, "transform_matrix", camera, err) ||
        !read_size(entry, "w", width, &camera->width, err) ||
        !read_size(entry, "h", height, &camera->height, err))
        return false;
    double fx = number_or(entry, "fl_x", NAN);
    double fy = number_or(entry, "fl_y", NAN);
    if (isnan(fx) && isnan(fy)) {
        fx = focal_from_angle(number_or(entry, "camera_angle_x", NAN), camera->width);
        fy = focal_from_angle(number_or(entry, "camera_angle_y", NAN), camera->height);
        /* With no size stored, the two angles are all that tells the image's shape. */
        if (!member(entry, "h") && !member(entry, "cy") && fx > 0 && fy > 0) {
            height = round(camera->height * fx / fy);
            camera->height = (int)fmin(fmax(height, 1), CAMERA_SIDE_LIMIT);
            fy = fx;
        }
    }
    return set_intrinsics(entry, camera, fx, fy, "\"fl_x\" or \"camera_angle_x\"", err);
}

static bool read_path_frame(struct entry entry, struct camera *camera, struct error *err)
{
    if (!read_opengl_pose(entry, "camera_to_world", camera, err) ||
        !read_size(entry, "render_width", NAN, &camera->width, err) ||
        !read_size(entry, "render_height", NAN, &camera->height, err))
        return false;
    double focal = focal_from_angle(number_or(entry, "fov", NAN) / 180 * M_PI, camera->height);
    return set_intrinsics(entry, camera, focal, focal, "\"fov\", in degrees", err);
}

static const struct layout {
    enum camera_format format;
    const char *list;      /* the member that holds the cameras; NULL if the file is that list */
    const char *signature; /* a member of each camera */
    const char *name;
    bool (*read)(struct entry entry, struct camera *camera, struct error *err);
} layouts[] = {
    {CAMERAS_INRIA, NULL, "position", "img_name", read_inria},
    {CAMERAS_TRANSFORMS, "frames", "transform_matrix", "file_path", read_transform},
    {CAMERAS_PATH, "camera_path", "camera_to_world", "name", read_path_frame},
};

static const json_t *camera_list(const struct layout *layout, const json_t *root)
{
    return layout->list ? json_object_get(root, layout->list) : root;
}

static const struct layout *recognise(const json_t *root, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const json_t *list = camera_list(&layouts[i], root);
        if (json_object_get(json_array_get(list, 0), layouts[i].signature))
            return &layouts[i];
    }
    error_set(err, ERROR_NOT_FOUND,
              "it holds no cameras as Inria's cameras.json, a NeRF or nerfstudio transforms.json "
              "or a nerfstudio camera path would");
    return NULL;
}

static bool read_cameras(const struct layout *layout, const json_t *root, struct camera_set *set,
                         struct error *err)
{
    const json_t *list = camera_list(layout, root);
    set->format = layout->format;
    set->cameras = calloc(json_array_size(list), sizeof *set->cameras);
    if (!set->cameras)
        return error_out_of_memory(err);
    set->count = json_array_size(list);
    for (size_t i = 0; i < set->count; i++) {
        struct entry entry = {json_array_get(list, i), root};
        const char *name = json_string_value(json_object_get(entry.own, layout->name));
        set->cameras[i].name = strdup(name ? name : "");
        if (!set->cameras[i].name)
            return error_out_of_memory(err);
        if (!layout->read(entry, &set->cameras[i], err))
            return error_prefix(err, "camera %zu", i);
    }
    return true;
}

/* nerfstudio's transform and scale start from the data set's original frame, so what was already
 * applied to the camera file is undone first. */
static bool move_cameras(struct camera_set *set, const json_t *root, const json_t *dataparser,
                         struct error *err)
{
    double transform[12] = {0};
    double applied[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    struct entry file = {.own = root};
    if (!read_matrix(dataparser, "transform", transform, err) ||
        (member(file, "applied_transform") &&
         !read_matrix(root, "applied_transform", applied, err)))
        return false;
    double scale = number_or((struct entry){.own = dataparser}, "scale", NAN) /
                   number_or(file, "applied_scale", 1);
    if (!(scale > 0))
        return error_set(err, ERROR_UNREADABLE, "\"scale\" must be a positive number");
    struct m3 turn = m3_multiply(m3_transpose(pose_axes(transform)),
                                 m3_inverse(m3_transpose(pose_axes(applied))));
    for (size_t i = 0; i < set->count; i++) {
        struct camera *camera = &set->cameras[i];
        struct v3 eye = m3_apply(turn, v3_sub(v3_load(camera->eye), pose_position(applied)));
        eye = v3_scale(v3_add(eye, pose_position(transform)), scale);
        if (!place(camera, m3_multiply(m3_load(camera->axes), m3_transpose(turn)), eye, err))
            return error_prefix(err, "camera %zu", i);
    }
    return true;
}

static json_t *parse(struct camera_text text, struct error *err)
{
    if (text.size > CAMERA_FILE_LIMIT) {
        error_set(err, ERROR_UNREADABLE, "it is over the limit of %d MiB for a camera file",
                  CAMERA_FILE_LIMIT >> 20);
        return NULL;
    }
    if (!json_check_value_count(text.data, text.size, VALUE_LIMIT_MILLIONS, err))
        return NULL;
    json_error_t fault;
    json_t *root = json_text_parse(text.data, text.size, &fault);
    if (!root)
        error_set(err, ERROR_UNREADABLE, "it is %s JSON: line %d: %s",
                  json_error_code(&fault) == json_error_premature_end_of_input ? "incomplete"
                                                                               : "not valid",
                  fault.line, fault.text);
    return root;
}

static bool apply_dataparser(struct camera_set *set, const json_t *root, struct camera_text text,
                             struct error *err)
{
    if (set->format != CAMERAS_TRANSFORMS || !text.data)
        return true;
    json_t *dataparser = parse(text, err);
    bool moved = dataparser && move_cameras(set, root, dataparser, err);
    json_decref(dataparser);
    return moved || error_prefix(err, "with dataparser_transforms.json");
}

struct camera_set *camera_set_parse(struct camera_text file, struct camera_text dataparser,
                                    struct error *err)
{
    struct camera_set *result = NULL;
    struct camera_set *set = NULL;
    json_t *root = parse(file, err);
    const struct layout *layout = root ? recognise(root, err) : NULL;
    if (!layout)
        goto done;
    set = calloc(1, sizeof *set);
    if (!set) {
        error_out_of_memory(err);
        goto done;
    }
    if (!read_cameras(layout, root, set, err) || !apply_dataparser(set, root, dataparser, err) ||
        !camera_set_survey(set, err))
        goto done;
    result = set;
    set = NULL;
done:
    camera_set_destroy(set);
    json_decref(root);
    return result;
}
