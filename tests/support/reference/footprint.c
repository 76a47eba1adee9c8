#include "tests/support/reference/footprint.h"

#define DILATION 0.3
#define FRUSTUM_MARGIN 0.3
#define LEAST_ALPHA (1.0 / 255)
#define MOST_ALPHA 0.99

/* The splat's three axes at one deviation, as rows. */
static struct m3 splat_axes(const struct splat *splat)
{
    struct v3 imaginary = v3_from_floats(splat->rotation + 1);
    double angle = 2 * atan2(v3_length(imaginary), splat->rotation[0]);
    struct v3 axis = v3_has_direction(imaginary) ? v3_unit(imaginary) : (struct v3){1, 0, 0};
    return m3_multiply(m3_diagonal(v3_from_floats(splat->scale)),
                       m3_transpose(m3_turn(axis, cos(angle), sin(angle))));
}

static double clamp_slope(double slope, double principal, double size, double focal)
{
    double margin = FRUSTUM_MARGIN * size / 2;
    return fmin(fmax(slope, (-principal - margin) / focal), (size - principal + margin) / focal);
}

/* `spread` has the splat's axes, in the camera's frame, as its columns. */
static void project_gaussian(struct m3 spread, struct v3 centre, const struct frame_camera *camera,
                             double dilation, bool compensate, struct footprint *out)
{
    double slope_x = clamp_slope(centre.x / centre.z, camera->cx, camera->width, camera->fx);
    double slope_y = clamp_slope(centre.y / centre.z, camera->cy, camera->height, camera->fy);
    struct v3 across =
        v3_scale(v3_sub(spread.rows[0], v3_scale(spread.rows[2], slope_x)), camera->fx / centre.z);
    struct v3 down =
        v3_scale(v3_sub(spread.rows[1], v3_scale(spread.rows[2], slope_y)), camera->fy / centre.z);
    double xx = v3_dot(across, across) + dilation;
    double xy = v3_dot(across, down);
    double yy = v3_dot(down, down) + dilation;
    double determinant = xx * yy - xy * xy;
    if (compensate)
        out->opacity *= v3_length(v3_cross(across, down)) / sqrt(determinant);
    out->xx = yy / determinant;
    out->xy = -xy / determinant;
    out->yy = xx / determinant;
    out->x = camera->fx * centre.x / centre.z + camera->cx;
    out->y = camera->fy * centre.y / centre.z + camera->cy;
    double deviations = sqrt(-2 * log(LEAST_ALPHA));
    out->reach_x = deviations * sqrt(xx);
    out->reach_y = deviations * sqrt(yy);
}

/* As 2D Gaussian Splatting (Huang and others, 2024) does. */
static void project_surfel(struct m3 spread, struct v3 centre, const struct frame_camera *camera,
                           struct footprint *out)
{
    struct m3 columns = m3_transpose(spread);
    columns.rows[2] = centre;
    struct m3 lens = {{{camera->fx, 0, camera->cx}, {0, camera->fy, camera->cy}, {0, 0, 1}}};
    out->plane = m3_multiply(lens, m3_transpose(columns));
    /* The low-pass is centred on the box round the outline at three deviations. */
    struct v3 w = out->plane.rows[2];
    struct v3 outline = {9 * w.x, 9 * w.y, -w.z};
    out->x = v3_dot(outline, out->plane.rows[0]) / v3_dot(outline, w);
    out->y = v3_dot(outline, out->plane.rows[1]) / v3_dot(outline, w);
    out->reach_x = out->reach_y = INFINITY;
    out->near = camera->near;
}

static bool is_cropped(const struct frame_params *params, struct v3 p)
{
    const double *box = params->crop;
    return param_given(params, PARAM_CROP) && (p.x < box[0] || p.y < box[1] || p.z < box[2] ||
                                               p.x > box[3] || p.y > box[4] || p.z > box[5]);
}

bool footprint_project(const struct splat_header *header, const struct splat *splat,
                       const struct frame *frame, const struct frame_camera *camera,
                       struct footprint *footprint)
{
    struct m3 model = footprint_model(frame);
    struct m3 view = m3_load(camera->axes);
    struct v3 pivot = v3_load(frame->centre);
    struct v3 stored = v3_add(v3_load(header->origin), v3_from_floats(splat->position));
    struct v3 position = v3_add(m3_apply(model, v3_sub(stored, pivot)), v3_load(frame->place));
    struct v3 centre = m3_apply(view, v3_sub(position, v3_load(camera->eye)));
    if (centre.z <= camera->near || is_cropped(&frame->params, stored))
        return false;
    *footprint = (struct footprint){.position = position,
                                    .depth = centre.z,
                                    .opacity = splat->opacity,
                                    .is_surfel = header->surfels};
    struct m3 spread = m3_multiply(m3_multiply(view, model), m3_transpose(splat_axes(splat)));
    bool compensate = frame->params.antialias;
    if (header->surfels)
        project_surfel(spread, centre, camera, footprint);
    else
        project_gaussian(spread, centre, camera, compensate ? header->antialias_variance : DILATION,
                         compensate, footprint);
    return true;
}

double footprint_alpha(const struct footprint *footprint, double x, double y, double *depth)
{
    double dx = x - footprint->x;
    double dy = y - footprint->y;
    double squared =
        footprint->xx * dx * dx + 2 * footprint->xy * dx * dy + footprint->yy * dy * dy;
    *depth = footprint->depth;
    if (footprint->is_surfel) {
        const struct v3 *rows = footprint->plane.rows;
        struct v3 hit =
            v3_cross(v3_sub(v3_scale(rows[2], x), rows[0]), v3_sub(v3_scale(rows[2], y), rows[1]));
        hit = v3_scale(hit, 1 / hit.z);
        double on_plane = hit.x * hit.x + hit.y * hit.y;
        double hit_depth = v3_dot(rows[2], hit);
        if (!(hit_depth >= footprint->near))
            return 0;
        squared = fmin(on_plane, 2 * (dx * dx + dy * dy));
        /* Where only the low-pass shows it, the ray may meet its plane anywhere. */
        if (on_plane <= fmax(squared, 9))
            *depth = hit_depth;
    }
    double alpha = fmin(footprint->opacity * exp(-squared / 2), MOST_ALPHA);
    return alpha < LEAST_ALPHA ? 0 : alpha;
}
