#include "renderer/plan/intrinsics.h"

#include <string.h>

bool intrinsics_choose_lens(struct frame_params *params, const struct camera *camera,
                            struct lens *lens, struct error *err)
{
    bool has_distortion = param_given(params, PARAM_DISTORTION);
    *lens = camera ? camera->lens : (struct lens){.kind = LENS_PINHOLE};
    if (param_given(params, PARAM_LENS) && params->lens != lens->kind)
        *lens = (struct lens){.kind = params->lens};
    if (has_distortion && !param_given(params, PARAM_LENS) && lens->kind == LENS_PINHOLE)
        lens->kind = LENS_OPENCV;
    if (has_distortion)
        memcpy(lens->distortion, params->distortion, sizeof lens->distortion);
    unsigned count = lens_distortion_count(lens->kind);
    for (unsigned i = count; i < DISTORTION_LIMIT; i++)
        if (lens->distortion[i] != 0)
            return error_set_field(err, "distortion",
                                   "distortion must have %u numbers with lens=%s", count,
                                   lens_names[lens->kind]);
    params->lens = lens->kind;
    memcpy(params->distortion, lens->distortion, sizeof params->distortion);
    if (lens->kind == LENS_OPENCV && !lens_is_distorted(lens))
        lens->kind = LENS_PINHOLE;
    return true;
}

/* The focal lengths of a panorama and of an orthographic camera suit no other lens. */
static bool lends_focal_lengths(const struct camera *camera, int kind)
{
    if (!camera || kind == LENS_EQUIRECT || camera->lens.kind == LENS_EQUIRECT)
        return false;
    return camera->lens.kind != LENS_ORTHOGRAPHIC || kind == LENS_ORTHOGRAPHIC;
}

static void resolve_focal_lengths(struct frame_camera *view, const struct frame_params *params,
                                  const struct camera *camera, double least_depth)
{
    int kind = view->lens.kind;
    bool lent = lends_focal_lengths(camera, kind), has_fov = param_given(params, PARAM_FOV);
    double pixel_shape = lent ? view->fx / view->fy : 1;
    if (param_given(params, PARAM_FX) || param_given(params, PARAM_FY)) {
        view->fx = param_given(params, PARAM_FX) ? params->fx : params->fy * pixel_shape;
        view->fy = param_given(params, PARAM_FY) ? params->fy : params->fx / pixel_shape;
        return;
    }
    if (has_fov || !lent) {
        double fov = has_fov || !lens_measures_angles(kind) ? params->fov : M_PI;
        view->fy = lens_focal_from_fov(kind, fov, view->height);
        view->fx =
            kind == LENS_EQUIRECT && !has_fov ? view->width / (2 * M_PI) : view->fy * pixel_shape;
    }
    /* It shows what a pinhole would at the target's depth. */
    if (kind == LENS_ORTHOGRAPHIC && (has_fov || !lent || camera->lens.kind != kind)) {
        struct v3 to_target = v3_sub(v3_load(params->target), v3_load(view->eye));
        double depth = fmax(fabs(v3_dot(to_target, v3_load(view->axes[2]))), least_depth);
        view->fx /= depth;
        view->fy /= depth;
    }
}

bool intrinsics_resolve(struct frame_camera *view, struct frame_params *params,
                        const struct camera *camera, struct error *err)
{
    resolve_focal_lengths(view, params, camera, params->near);
    bool is_panorama = view->lens.kind == LENS_EQUIRECT;
    if (is_panorama) {
        view->cx = view->width / 2.0;
        view->cy = view->height / 2.0;
    }
    params->fx = view->fx;
    params->fy = view->fy;
    params->cx = view->cx = param_given(params, PARAM_CX) ? params->cx : view->cx;
    params->cy = view->cy = param_given(params, PARAM_CY) ? params->cy : view->cy;
    return !is_panorama || view->width < 2 * M_PI * view->fx + 1 ||
           error_set_field(err, "lens",
                           "lens=equirect would span more than a full turn: fx must be at least %g "
                           "at this width",
                           view->width / (2 * M_PI));
}
