/* Camera files in JSON. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "renderer/base/geometry.h"
#include "renderer/base/json_parse.h"
#include "renderer/base/json_text.h"
#include "renderer/base/numbers.h"
#include "renderer/base/source.h"
#include "renderer/camera/camera_build.h"

enum { NERF_SIDE = 800, VALUE_LIMIT_MILLIONS = 2 };

/* One camera's object, and the file's, which holds what the cameras share. */
struct entry {
    const json_t *own, *shared;
    struct photo_size photo;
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
    return camera_take_side(number_or(entry, key, absent), key, size, err);
}

static bool read_matrix(const json_t *object, const char *key, double pose[12], struct error *err)
{
    double numbers[16];
    size_t count = json_read_numbers(json_object_get(object, key), numbers, COUNT_OF(numbers));
    if (count != 12 && (count != 16 || !pose_has_last_row(numbers)))
        return error_set(
            err, ERROR_UNREADABLE,
            "\"%s\" must be a matrix of finite numbers by rows: 3x4, or 4x4 ending in 0, 0, 0, 1",
            key);
    memcpy(pose, numbers, 12 * sizeof *pose);
    return true;
}

static bool read_opengl_pose(struct entry entry, const char *key, struct camera *camera,
                             struct error *err)
{
    double pose[12] = {0};
    return read_matrix(entry.own, key, pose, err) &&
           camera_take_pose(camera, axes_from_opengl(pose_axes(pose)), pose_position(pose), err);
}

/* As nerfstudio's data sets and paths name them. */
static const struct {
    const char *name;
    int kind;
} models[] = {
    {"perspective", LENS_OPENCV},       {"PINHOLE", LENS_OPENCV},
    {"SIMPLE_PINHOLE", LENS_OPENCV},    {"OPENCV", LENS_OPENCV},
    {"FULL_OPENCV", LENS_OPENCV},       {"RADIAL", LENS_OPENCV},
    {"SIMPLE_RADIAL", LENS_OPENCV},     {"fisheye", LENS_FISHEYE},
    {"SIMPLE_FISHEYE", LENS_FISHEYE},   {"OPENCV_FISHEYE", LENS_FISHEYE},
    {"RADIAL_FISHEYE", LENS_FISHEYE},   {"SIMPLE_RADIAL_FISHEYE", LENS_FISHEYE},
    {"equirectangular", LENS_EQUIRECT}, {"ORTHOPHOTO", LENS_ORTHOGRAPHIC},
};

static const char *model_name(struct entry entry)
{
    /* These two are instant-ngp's. */
    if (json_is_true(member(entry, "is_fisheye")))
        return "fisheye";
    if (json_is_true(member(entry, "equirectangular")))
        return "equirectangular";
    const json_t *model =
        member(entry, member(entry, "camera_model") ? "camera_model" : "camera_type");
    if (!model)
        return "perspective";
    return json_is_string(model) ? json_string_value(model) : "which is not named by a string";
}

/* -1 for a lens that cannot be drawn. */
static int lens_kind(struct entry entry)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcasecmp(model_name(entry), models[i].name) == 0)
            return models[i].kind;
    return -1;
}

static double coefficient(struct entry entry, const char *key)
{
    static const char *const listed_keys[] = {"k1", "k2", "k3", "k4", "p1", "p2"};
    for (size_t i = 0; i < COUNT_OF(listed_keys); i++) {
        const json_t *listed = json_array_get(member(entry, "distortion_params"), i);
        if (listed && strcmp(key, listed_keys[i]) == 0)
            return json_is_number(listed) ? json_number_value(listed) : -INFINITY;
    }
    return number_or(entry, key, 0);
}

/* A missing focal length is NaN, and follows the other. */
static bool set_intrinsics(struct entry entry, struct camera *camera, double fx, double fy,
                           const char *keys, struct error *err)
{
    static const char *const opencv_keys[] = {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
    static const char *const fisheye_keys[] = {"k1", "k2", "k3", "k4"};
    int kind = lens_kind(entry);
    if (kind < 0)
        return camera_refuse_lens(camera, model_name(entry), err);
    camera->lens.kind = kind;
    for (unsigned i = 0; i < lens_distortion_count(kind); i++)
        camera->lens.distortion[i] =
            coefficient(entry, (kind == LENS_FISHEYE ? fisheye_keys : opencv_keys)[i]);
    camera->fx = isnan(fx) ? fy : fx;
    camera->fy = isnan(fy) ? fx : fy;
    camera->cx = number_or(entry, "cx", camera->width / 2.0);
    camera->cy = number_or(entry, "cy", camera->height / 2.0);
    return camera_check_lens(camera, keys, err);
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
        return error_set(err, ERROR_UNREADABLE, "\"position\" must be 3 finite numbers");
    if (json_read_numbers(member(entry, "rotation"), rotation, 9) != 9)
        return error_set(err, ERROR_UNREADABLE, "\"rotation\" must be 3 rows of 3 finite numbers");
    struct m3 columns = {{v3_load(rotation), v3_load(rotation + 3), v3_load(rotation + 6)}};
    if (!camera_take_pose(camera, m3_transpose(columns), v3_load(position), err) ||
        !read_size(entry, "width", NAN, &camera->width, err) ||
        !read_size(entry, "height", NAN, &camera->height, err))
        return false;
    double fx = number_or(entry, "fx", NAN);
    double fy = number_or(entry, "fy", NAN);
    if (isnan(fx) && isnan(fy)) { /* Relightable3DGaussian */
        fx = focal_from_angle(number_or(entry, "FoVx", NAN), camera->width);
        fy = focal_from_angle(number_or(entry, "FoVy", NAN), camera->height);
    }
    return set_intrinsics(entry, camera, fx, fy, "\"fx\" and \"fy\", or \"FoVx\" and \"FoVy\"",
                          err);
}

/* Some exporters leave the size to the images. Then the lens may tell it; else NaN. */
static double implied_side(struct entry entry, const char *focal, const char *angle,
                           const char *centre)
{
    double side = number_or(entry, focal, NAN) / focal_from_angle(number_or(entry, angle, NAN), 1);
    if (!isfinite(side))
        side = 2 * number_or(entry, centre, NAN);
    return side >= 1 ? side : NAN;
}

static double implied_height(struct entry entry)
{
    return implied_side(entry, member(entry, "fl_y") ? "fl_y" : "fl_x", "camera_angle_y", "cy");
}

static bool needs_photo(struct entry entry)
{
    return !member(entry, "h") && !member(entry, "camera_angle_y") && isnan(implied_height(entry));
}

/* An angle suits any width, but a focal length counts the photograph's own pixels. */
static bool read_transform_size(struct entry entry, struct camera *camera, struct error *err)
{
    struct photo_size photo = entry.photo;
    double width = implied_side(entry, "fl_x", "camera_angle_x", "cx");
    if (isnan(width))
        width = photo.width > 0 && member(entry, "fl_x") ? photo.width : NERF_SIDE;
    if (!read_size(entry, "w", width, &camera->width, err))
        return false;
    double height = implied_height(entry);
    if (isnan(height))
        height = photo.width > 0 ? (double)camera->width * photo.height / photo.width : NERF_SIDE;
    return read_size(entry, "h", height, &camera->height, err);
}

static bool read_transform(struct entry entry, struct camera *camera, struct error *err)
{
    if (!read_opengl_pose(entry, "transform_matrix", camera, err) ||
        !read_transform_size(entry, camera, err))
        return false;
    double fx = number_or(entry, "fl_x", NAN);
    double fy = number_or(entry, "fl_y", NAN);
    if (isnan(fx) && isnan(fy)) {
        fx = focal_from_angle(number_or(entry, "camera_angle_x", NAN), camera->width);
        fy = focal_from_angle(number_or(entry, "camera_angle_y", NAN), camera->height);
        /* With no size stored, the two angles are all that tells the image's shape. */
        if (!member(entry, "h") && !member(entry, "cy") && fx > 0 && fy > 0) {
            double height = round(camera->height * fx / fy);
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
        for (size_t index = 0; index < json_array_size(list); index++)
            if (json_object_get(json_array_get(list, index), layouts[i].signature))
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
    for (size_t i = 0; i < set->count; i++) {
        struct camera *camera = &set->cameras[i];
        struct entry entry = {json_array_get(camera_list(layout, root), i), root, set->photo};
        const char *name = json_string_value(json_object_get(entry.own, layout->name));
        struct error cause;
        if (!camera_take_name(camera, name ? name : "", err) ||
            (!layout->read(entry, camera, &cause) && !camera_lose(camera, &cause, err)))
            return false;
        set->needs_photo |=
            layout->format == CAMERAS_TRANSFORMS && !camera->lost && needs_photo(entry);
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
    struct bytes copy = {0};
    if (!json_check_value_count(text.data, text.size, VALUE_LIMIT_MILLIONS, err) ||
        !bytes_append(&copy, text.data, text.size, err))
        return NULL;
    json_quote_non_finite((char *)copy.data, copy.size);
    json_error_t fault;
    json_t *root = json_text_parse(copy.data, copy.size, &fault);
    bytes_free(&copy);
    if (!root)
        error_set(err, ERROR_UNREADABLE, "it is %s JSON: line %d: %s",
                  json_error_code(&fault) == json_error_premature_end_of_input ? "incomplete"
                                                                               : "not valid",
                  fault.line, fault.text);
    return root;
}

static bool move_cameras(struct camera_set *set, const json_t *dataparser, const double applied[12],
                         double applied_scale, struct error *err)
{
    double transform[12] = {0};
    if (!read_matrix(dataparser, "transform", transform, err))
        return false;
    double scale = number_or((struct entry){.own = dataparser}, "scale", NAN) / applied_scale;
    if (!(scale > 0))
        return unreadable(err, "\"scale\" must be a positive number");
    struct m3 turn = m3_multiply(m3_transpose(pose_axes(transform)),
                                 m3_inverse(m3_transpose(pose_axes(applied))));
    for (size_t i = 0; i < set->count; i++) {
        struct camera *camera = &set->cameras[i];
        struct v3 eye = m3_apply(turn, v3_sub(v3_load(camera->eye), pose_position(applied)));
        eye = v3_scale(v3_add(eye, pose_position(transform)), scale);
        struct m3 axes = m3_multiply(m3_load(camera->axes), m3_transpose(turn));
        if (!camera->lost && !camera_take_pose(camera, axes, eye, err))
            return error_prefix(err, "camera %zu", i);
    }
    return true;
}

bool camera_set_apply_dataparser(struct camera_set *set, struct camera_text dataparser,
                                 const double applied[12], double applied_scale, struct error *err)
{
    if (!dataparser.data)
        return true;
    set->fits_scene = true;
    json_t *root = parse(dataparser, err);
    bool moved = root && move_cameras(set, root, applied, applied_scale, err);
    json_decref(root);
    return moved || error_prefix(err, "with dataparser_transforms.json");
}

static bool follow_neighbours(struct camera_set *set, const json_t *root,
                              struct camera_neighbours neighbours, struct error *err)
{
    /* What nerfstudio applied to COLMAP's poses before it began to record that. */
    static const double unrecorded[12] = {0, 1, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0};
    if (set->format != CAMERAS_TRANSFORMS || !neighbours.dataparser.data)
        return true;
    struct entry file = {.own = root};
    double applied[12];
    memcpy(applied, neighbours.has_colmap_model ? unrecorded : pose_identity, sizeof applied);
    if (member(file, "applied_transform") && !read_matrix(root, "applied_transform", applied, err))
        return false;
    return camera_set_apply_dataparser(set, neighbours.dataparser, applied,
                                       number_or(file, "applied_scale", 1), err);
}

struct camera_set *camera_set_parse(struct camera_text file, struct camera_neighbours neighbours,
                                    struct error *err)
{
    json_t *root = parse(file, err);
    const struct layout *layout = root ? recognise(root, err) : NULL;
    struct camera_set *set =
        layout ? camera_set_create(layout->format, json_array_size(camera_list(layout, root)), err)
               : NULL;
    if (set)
        set->photo = neighbours.photo;
    if (set && !(read_cameras(layout, root, set, err) &&
                 follow_neighbours(set, root, neighbours, err) && camera_set_finish(set, err))) {
        camera_set_destroy(set);
        set = NULL;
    }
    json_decref(root);
    return set;
}
