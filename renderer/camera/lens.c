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

static bool measures_angles(int kind)
{
    return kind == LENS_FISHEYE || kind == LENS_EQUIRECT;
}

double lens_focal_from_fov(int kind, double fov, double size)
{
    return measures_angles(kind) ? size / fov : focal_from_fov(fov, size);
}

double lens_fov_from_focal(int kind, double focal, double size)
{
    return measures_angles(kind) ? size / focal : fov_from_focal(focal, size);
}
