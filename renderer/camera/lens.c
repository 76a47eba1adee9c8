#include "renderer/camera/lens.h"

#include <stddef.h>

#include "renderer/base/geometry.h"

const char *const lens_names[] = {"pinhole", "opencv", "fisheye", "equirect", "orthographic", NULL};

unsigned lens_distortion_count(int kind)
{
    if (kind == LENS_OPENCV)
        return DISTORTION_LIMIT;
    return kind == LENS_FISHEYE ? 4 : 0;
}

bool lens_is_distorted(const struct lens *lens)
{
    for (int i = 0; i < DISTORTION_LIMIT; i++)
        if (lens->distortion[i] != 0)
            return true;
    return false;
}

bool lens_measures_angles(int kind)
{
    return kind == LENS_FISHEYE || kind == LENS_EQUIRECT;
}

double lens_focal_from_fov(int kind, double fov, double size)
{
    return lens_measures_angles(kind) ? size / fov : focal_from_fov(fov, size);
}

double lens_fov_from_focal(int kind, double focal, double size)
{
    return lens_measures_angles(kind) ? size / focal : fov_from_focal(focal, size);
}

static double polynomial(const float *coefficients, int count, double x)
{
    double sum = 0;
    while (count-- > 0)
        sum = (sum + coefficients[count]) * x;
    return 1 + sum;
}

/* Walks outwards until the picture is well covered, or the distortion nears a fold or a pole. */
static void find_limit(struct lens_model *model, double corner)
{
    const int steps_to_corner = 256, most_steps = 16 * steps_to_corner;
    const double least_slope = 0.02, least_denominator = 0.01, margin = 1.3;
    double step = corner / steps_to_corner, reached = 0;
    model->greatest_shrink = 1;
    for (int i = 1; i <= most_steps && reached < margin * corner; i++) {
        double radius = i * step, below = polynomial(model->denominator, 3, radius * radius);
        double factor = polynomial(model->numerator, 4, radius * radius) / below;
        if (!(below > least_denominator && radius * factor - reached > least_slope * step))
            return;
        reached = radius * factor;
        model->limit = (float)radius;
        model->greatest_shrink = fmaxf(model->greatest_shrink, (float)(1 / factor));
    }
}

struct lens_model lens_describe(const struct lens *lens, double corner)
{
    struct lens_model model = {.kind = (uint32_t)lens->kind};
    float k[DISTORTION_LIMIT];
    for (int i = 0; i < DISTORTION_LIMIT; i++)
        k[i] = (float)lens->distortion[i];
    if (lens->kind == LENS_OPENCV)
        model = (struct lens_model){.kind = LENS_OPENCV,
                                    .numerator = {k[0], k[1], k[4]},
                                    .denominator = {k[5], k[6], k[7]},
                                    .tangential = {k[2], k[3]}};
    if (lens->kind == LENS_FISHEYE)
        model = (struct lens_model){.kind = LENS_FISHEYE, .numerator = {k[0], k[1], k[2], k[3]}};
    if (lens_distortion_count(lens->kind) > 0)
        find_limit(&model, corner);
    return model;
}
