#include "renderer/plan/view.h"

#include "renderer/base/geometry.h"
#include "renderer/camera/camera_set.h"
#include "renderer/params/param_table.h"
#include "renderer/plan/intrinsics.h"

#define ORBIT_FOV (M_PI / 4)
#define ORBIT_PITCH 0.25
/* The framed radius leaves out the last few splats, such as the tip of a leaf. */
#define ORBIT_MARGIN 1.1
#define SKY_SHARE 0.8
#define SKY_FOV_LIMIT (M_PI / 3)
#define ELLIPSOID_RING 4.2
#define ELLIPSOID_EYE_HEIGHT 0.5
#define ELLIPSOID_NEAR 0.05
/* A long lens from above, so that no ball hides another. The half-width is at distance 1. */
#define MATERIALS_PITCH 0.6
#define MATERIALS_DISTANCE 11.5
#define MATERIALS_HALF_WIDTH 0.382
#define MATERIALS_ASPECT (16.0 / 9)
#define ALCOVE_HALF_WIDTH 0.385
#define ALCOVE_ASPECT 1.5
#define TRAINING_NEAR 0.2
#define NEAR_SHARE 0.01
/* Cameras within this many framed radii stand inside the scene, not round an object. */
#define INSIDE_RADII 1.5
#define INSIDE_PITCH_LIMIT 1.2
#define INSIDE_FOV_LIMIT (M_PI / 2)

struct orbit {
    struct v3 target;
    double pitch, distance, fov;
};

bool view_lacks_dataparser(const struct scene_info *scene, const struct camera_set *cameras)
{
    return scene->header.from_nerfstudio && cameras && !cameras->fits_scene &&
           (cameras->format == CAMERAS_TRANSFORMS || cameras->format == CAMERAS_COLMAP);
}

/* From outside, a room is the back of its walls and a garden is a ball of sky. */
static bool cameras_are_inside(const struct scene_info *scene, const struct camera_set *cameras)
{
    if (!cameras || view_lacks_dataparser(scene, cameras))
        return false;
    const struct camera_survey *survey = &cameras->survey;
    double offset = v3_length(v3_sub(v3_load(survey->middle), v3_load(scene->centre)));
    return offset < scene->radius && survey->distance < INSIDE_RADII * scene->radius &&
           survey->distance > NEAR_SHARE * scene->radius;
}

static struct orbit orbit_round_subject(const struct scene_info *scene, double aspect)
{
    double reach = ORBIT_MARGIN * scene->radius;
    struct orbit orbit = {.target = v3_load(scene->centre),
                          .pitch = ORBIT_PITCH,
                          .distance = reach / sin(atan(tan(ORBIT_FOV / 2) * fmin(aspect, 1))),
                          .fov = ORBIT_FOV};
    /* Beyond a sky shell there is only its back to see, so a wider lens makes up for room. */
    double farthest = SKY_SHARE * scene->sky_distance;
    if (farthest > 0 && orbit.distance > farthest) {
        orbit.distance = farthest;
        orbit.fov = fmin(fmax(2 * asin(fmin(reach / farthest, 1)), ORBIT_FOV), SKY_FOV_LIMIT);
    }
    return orbit;
}

static bool has_only_its_own_camera(const struct scene_info *scene,
                                    const struct camera_set *cameras)
{
    return scene->header.has_camera && (!cameras || cameras->format == CAMERAS_OF_SCENE);
}

/* A scene made from one photograph is whole only from where that was taken. */
static bool starts_at_own_camera(const struct frame_params *params, const struct scene_info *scene,
                                 const struct camera_set *cameras)
{
    return has_only_its_own_camera(scene, cameras) && params->yaw == 0 &&
           !param_given(params, PARAM_PITCH) && !param_given(params, PARAM_DISTANCE) &&
           !param_given(params, PARAM_TARGET) && !param_given(params, PARAM_UP) &&
           !param_given(params, PARAM_POSE);
}

static struct orbit orbit_through(const struct camera *camera, const struct scene_info *scene)
{
    struct v3 eye = v3_load(camera->eye), forward = v3_load(camera->axes[2]);
    double distance =
        fmax(v3_dot(v3_sub(v3_load(scene->centre), eye), forward), NEAR_SHARE * scene->radius);
    return (struct orbit){.target = v3_add(eye, v3_scale(forward, distance)),
                          .distance = distance,
                          .fov = fov_from_focal(camera->fy, camera->height)};
}

static struct orbit first_orbit(const struct scene_info *scene, const struct camera_set *cameras,
                                double aspect)
{
    if (scene->kind == SCENE_ELLIPSOID)
        return (struct orbit){.pitch = atan2(ELLIPSOID_EYE_HEIGHT, ELLIPSOID_RING),
                              .distance = hypot(ELLIPSOID_EYE_HEIGHT, ELLIPSOID_RING),
                              .fov = ORBIT_FOV};
    if (scene->kind == SCENE_MATERIALS)
        return (struct orbit){.target = v3_load(scene->centre),
                              .pitch = MATERIALS_PITCH,
                              .distance = MATERIALS_DISTANCE,
                              .fov =
                                  2 * atan(MATERIALS_HALF_WIDTH / fmin(aspect, MATERIALS_ASPECT))};
    if (scene->kind == SCENE_ALCOVE)
        return (struct orbit){.target = {0, 0.8, 0},
                              .pitch = 0.3,
                              .distance = 10,
                              .fov = 2 * atan(ALCOVE_HALF_WIDTH / fmin(aspect, ALCOVE_ASPECT))};
    if (has_only_its_own_camera(scene, cameras))
        return orbit_through(&scene->header.camera, scene);
    if (cameras_are_inside(scene, cameras)) {
        const struct camera_survey *survey = &cameras->survey;
        return (struct orbit){
            .target = v3_load(survey->middle),
            .pitch = fmin(fmax(survey->pitch, -INSIDE_PITCH_LIMIT), INSIDE_PITCH_LIMIT),
            .distance = survey->distance,
            .fov = fmin(fmax(survey->fov, ORBIT_FOV), INSIDE_FOV_LIMIT)};
    }
    return orbit_round_subject(scene, aspect);
}

static void fill_orbit(struct frame_params *params, struct orbit orbit)
{
    if (!param_given(params, PARAM_TARGET))
        v3_store(params->target, orbit.target);
    if (!param_given(params, PARAM_PITCH))
        params->pitch = orbit.pitch;
    if (!param_given(params, PARAM_DISTANCE))
        params->distance = orbit.distance;
    if (!param_given(params, PARAM_FOV))
        params->fov = orbit.fov;
}

struct v3 view_up(const struct frame_params *params, const struct scene_info *scene,
                  const struct camera_set *cameras)
{
    if (param_given(params, PARAM_UP))
        return v3_load(params->up);
    bool surveyed = cameras && cameras->survey.has_up && !view_lacks_dataparser(scene, cameras);
    struct v3 up = v3_load(surveyed ? cameras->survey.up : scene->header.up);
    return v3_has_direction(up) ? up : (struct v3){0, 1, 0};
}

static bool resolve_up(const struct scene_info *scene, const struct camera_set *cameras,
                       struct frame *frame, struct error *err)
{
    struct frame_params *params = &frame->params;
    v3_store(params->up, view_up(params, scene, cameras));
    if (!v3_has_direction(v3_load(params->up)))
        return error_set_field(err, "up", "the range of up passes through 0,0,0");
    m3_store(frame->upright, m3_upright(v3_unit(v3_load(params->up))));
    return true;
}

bool view_names_a_camera(const struct frame_params *params)
{
    return param_given(params, PARAM_CAMERA) || param_given(params, PARAM_CAMERA_NAME);
}

const struct camera *view_choose_camera(const struct frame_params *params,
                                        const struct camera_set *cameras, struct error *err)
{
    const char *field = param_given(params, PARAM_CAMERA) ? "camera" : "camera_name";
    const struct camera *camera = NULL;
    if (!cameras)
        error_set_field(err, field, "%s needs a camera file, and this scene has none", field);
    else if (param_given(params, PARAM_CAMERA_NAME))
        camera = camera_set_find(cameras, params->camera_name, err);
    else if ((size_t)params->camera < cameras->count)
        camera = &cameras->cameras[params->camera];
    else
        error_set_field(err, field, "camera must be from 0 to %zu for this scene, not %d",
                        cameras->count - 1, params->camera);
    if (camera && camera->fault) {
        error_set_field(err, field, "camera %td: %s", camera - cameras->cameras, camera->fault);
        err->kind = ERROR_UNREADABLE;
        return NULL;
    }
    return camera;
}

/* A side that is not given follows the other, in the shape of the default size. */
static bool resolve_size(struct frame_params *params, int default_width, int default_height,
                         struct error *err)
{
    bool has_width = param_given(params, PARAM_WIDTH);
    bool has_height = param_given(params, PARAM_HEIGHT);
    double zoom = 1;
    if (has_width || has_height)
        zoom = has_width ? (double)params->width / default_width
                         : (double)params->height / default_height;
    double width = has_width ? params->width : fmax(round(default_width * zoom), 1);
    double height = has_height ? params->height : fmax(round(default_height * zoom), 1);
    if (fmax(width, height) > FRAME_SIDE_LIMIT)
        return error_set_field(err, has_height ? "height" : "width",
                               "this frame would be %.0fx%.0f, past the limit of %d pixels a "
                               "side: give a smaller width or height, or both",
                               width, height, FRAME_SIDE_LIMIT);
    params->width = (int)width;
    params->height = (int)height;
    return true;
}

static void place_at_camera(struct frame_camera *view, const struct camera *camera)
{
    v3_store(view->eye, v3_load(camera->eye));
    m3_store(view->axes, m3_load(camera->axes));
    double zoom_x = (double)view->width / camera->width;
    double zoom_y = (double)view->height / camera->height;
    /* A size that has the camera's shape but for rounding keeps both fields of view, as trainers
     * do when they shrink images. Any other keeps the vertical one and is never stretched. */
    if (fabs(zoom_x - zoom_y) > 1.0 / camera->width + 1.0 / camera->height)
        zoom_x = zoom_y;
    view->fx = camera->fx * zoom_x;
    view->fy = camera->fy * zoom_y;
    view->cx += (camera->cx - camera->width / 2.0) * zoom_x;
    view->cy += (camera->cy - camera->height / 2.0) * zoom_y;
}

static bool place_at_pose(struct frame_camera *view, const struct frame_params *params,
                          struct error *err)
{
    struct m3 axes = pose_axes(params->pose);
    if (!axes_straighten(&axes))
        return error_set_field(err, "pose", "the range of pose must turn by less than half a turn");
    m3_store(view->axes, params->axes == AXES_OPENGL ? axes_from_opengl(axes) : axes);
    v3_store(view->eye, pose_position(params->pose));
    return true;
}

static void place_on_orbit(struct frame_camera *view, const struct frame_params *params,
                           struct m3 upright)
{
    struct v3 forward = v3_scale(v3_from_angles(params->yaw, params->pitch), -1);
    struct v3 right = {cos(params->yaw), 0, -sin(params->yaw)};
    struct m3 axes = m3_multiply((struct m3){{right, v3_cross(forward, right), forward}}, upright);
    m3_store(view->axes, axes);
    v3_store(view->eye, v3_sub(v3_load(params->target), v3_scale(axes.rows[2], params->distance)));
}

static double default_near(const struct scene_info *scene, bool has_inria_camera)
{
    if (has_inria_camera)
        return TRAINING_NEAR;
    if (scene->kind == SCENE_ELLIPSOID)
        return ELLIPSOID_NEAR;
    return fmin(NEAR_SHARE * scene->radius, TRAINING_NEAR);
}

bool view_resolve(const struct scene_info *scene, const struct camera_set *cameras,
                  struct frame *frame, struct error *err)
{
    struct frame_params *params = &frame->params;
    const struct camera *camera = NULL;
    bool named = view_names_a_camera(params);
    if (named) {
        camera = view_choose_camera(params, cameras, err);
        if (!camera)
            return false;
    } else if (starts_at_own_camera(params, scene, cameras)) {
        camera = &scene->header.camera;
    }
    struct lens lens;
    if (!intrinsics_choose_lens(params, camera, &lens, err))
        return false;
    const struct frame_params *initial = frame_params_initial();
    int usual_height = lens.kind == LENS_EQUIRECT ? initial->width / 2 : initial->height;
    bool has_size = named && (lens.kind == LENS_EQUIRECT) == (camera->lens.kind == LENS_EQUIRECT);
    if (!resolve_size(params, has_size ? camera->width : initial->width,
                      has_size ? camera->height : usual_height, err) ||
        !resolve_up(scene, cameras, frame, err))
        return false;
    fill_orbit(params, first_orbit(scene, cameras, (double)params->width / params->height));
    if (!param_given(params, PARAM_NEAR))
        params->near = default_near(scene, named && cameras->format == CAMERAS_INRIA);

    struct frame_camera *view = &frame->camera;
    *view = (struct frame_camera){.width = params->width,
                                  .height = params->height,
                                  .cx = params->width / 2.0,
                                  .cy = params->height / 2.0,
                                  .near = params->near,
                                  .lens = lens};
    if (camera)
        place_at_camera(view, camera);
    else if (!param_given(params, PARAM_POSE))
        place_on_orbit(view, params, m3_load(frame->upright));
    else if (!place_at_pose(view, params, err))
        return false;
    return intrinsics_resolve(view, params, camera, err);
}
