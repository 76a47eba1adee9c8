#include "renderer/camera/camera_survey.h"

#include <stdlib.h>

#include "renderer/base/geometry.h"
#include "renderer/base/sort.h"

/* Below this, the cameras' mean up is no more than chance leaves of random rolls. */
#define LEAST_AGREEMENT 0.1
/* Mean squared roll that is put down to unsteady hands rather than to where up is. */
#define ROLL_VARIANCE 0.01
/* An axis is taken as up if the estimate is this near it, or the cameras' horizons are this level
 * about it (RMS), in radians. */
#define AXIS_TOLERANCE 0.02
/* Lines of sight spread less than this (mean squared sine) meet nowhere in particular. */
#define LEAST_SPREAD 0.01
#define FACING_COSINE 0.7
#define FACING_SHARE 0.75

static struct m3 add_outer(struct m3 sum, struct v3 v, double weight)
{
    double components[3] = {v.x, v.y, v.z};
    for (int row = 0; row < 3; row++)
        sum.rows[row] = v3_add(sum.rows[row], v3_scale(v, components[row] * weight));
    return sum;
}

/* People tilt cameras up and down but keep them level, so up is what is perpendicular to every
 * camera's right. The mean of their own ups gives its sign, and settles what that leaves open. */
static void find_up(const struct camera_set *set, struct camera_survey *survey)
{
    double weight = 1.0 / (double)set->count;
    struct v3 mean = {0};
    struct m3 rights = {0};
    for (size_t i = 0; i < set->count; i++) {
        mean = v3_sub(mean, v3_scale(v3_load(set->cameras[i].axes[1]), weight));
        rights = add_outer(rights, v3_load(set->cameras[i].axes[0]), weight);
    }
    survey->has_up = v3_length(mean) > LEAST_AGREEMENT;
    if (!survey->has_up)
        return;

    struct m3 identity = m3_diagonal((struct v3){1, 1, 1});
    struct m3 damped = rights;
    for (int i = 0; i < 3; i++)
        damped = add_outer(damped, identity.rows[i], ROLL_VARIANCE);
    struct m3 leveller = m3_inverse(damped);
    struct v3 up = v3_unit(m3_apply(leveller, m3_apply(leveller, mean)));
    v3_store(survey->up, up);
    for (int i = 0; i < 3; i++) {
        struct v3 axis = identity.rows[i];
        bool level = v3_dot(axis, m3_apply(rights, axis)) < AXIS_TOLERANCE * AXIS_TOLERANCE;
        if (fabs(v3_dot(axis, up)) > (level ? M_SQRT1_2 : cos(AXIS_TOLERANCE)))
            v3_store(survey->up, v3_add(v3_scale(axis, copysign(1, v3_dot(axis, up))),
                                        (struct v3){0})); /* no negative zeros */
    }
}

/* The point nearest to every line of sight, if most cameras do face it. */
static bool find_focus(const struct camera_set *set, struct v3 centre, struct v3 *focus)
{
    double weight = 1.0 / (double)set->count;
    struct m3 across = m3_diagonal((struct v3){1, 1, 1});
    struct v3 pull = {0};
    for (size_t i = 0; i < set->count; i++) {
        struct v3 forward = v3_load(set->cameras[i].axes[2]);
        struct v3 eye = v3_sub(v3_load(set->cameras[i].eye), centre);
        across = add_outer(across, forward, -weight);
        pull = v3_add(pull, v3_scale(v3_sub(eye, v3_scale(forward, v3_dot(eye, forward))), weight));
    }
    if (v3_dot(across.rows[0], v3_cross(across.rows[1], across.rows[2])) < LEAST_SPREAD)
        return false;
    *focus = v3_add(centre, m3_apply(m3_inverse(across), pull));
    double facing = 0;
    for (size_t i = 0; i < set->count; i++) {
        struct v3 way = v3_sub(*focus, v3_load(set->cameras[i].eye));
        if (v3_dot(way, v3_load(set->cameras[i].axes[2])) > FACING_COSINE * v3_length(way))
            facing += weight;
    }
    return facing >= FACING_SHARE;
}

static double median(double *values, size_t count)
{
    sort_doubles(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool camera_set_survey(struct camera_set *set, struct error *err)
{
    size_t count = set->count;
    double *values = malloc(count * sizeof *values);
    if (!values)
        return error_out_of_memory(err);
    struct camera_survey *survey = &set->survey;
    find_up(set, survey);

    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++)
            values[i] = set->cameras[i].eye[axis];
        survey->middle[axis] = median(values, count);
    }
    struct v3 focus;
    survey->has_focus = find_focus(set, v3_load(survey->middle), &focus);
    if (survey->has_focus)
        v3_store(survey->middle, focus);

    for (size_t i = 0; i < count; i++)
        values[i] = v3_length(v3_sub(v3_load(set->cameras[i].eye), v3_load(survey->middle)));
    survey->distance = median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = -v3_dot(v3_load(set->cameras[i].axes[2]), v3_load(survey->up));
    survey->pitch = asin(fmin(fmax(median(values, count), -1), 1));
    for (size_t i = 0; i < count; i++) {
        const struct camera *camera = &set->cameras[i];
        values[i] = camera->fault
                        ? M_PI
                        : lens_fov_from_focal(camera->lens.kind, camera->fy, camera->height);
    }
    survey->fov = median(values, count);
    free(values);
    return true;
}
