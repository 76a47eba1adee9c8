// Lenses other than the pinhole. A place in the picture is measured from the principal point, in
// focal lengths; view space is right, down, forward.
#ifndef LIB_LENS
#define LIB_LENS

#include "shaders/layout/lens.h"

vec2 distort(lens_model lens, vec2 point, out mat2 jacobian)
{
    float beyond = max(length(point) / max(lens.limit, 1e-20), 1.0);
    vec2 p = point / beyond, t = lens.tangential;
    float s = dot(p, p);
    vec4 powers = vec4(1.0, s, s * s, s * s * s);
    vec4 a = vec4(lens.numerator[0], lens.numerator[1], lens.numerator[2], lens.numerator[3]);
    vec4 b = vec4(lens.denominator[0], lens.denominator[1], lens.denominator[2], 0.0);
    float below = 1.0 + s * dot(b, powers), factor = (1.0 + s * dot(a, powers)) / below;
    float slope = dot((a - factor * b) * vec4(1.0, 2.0, 3.0, 4.0), powers) / below;
    float along = dot(t.yx, p);
    mat2 bend = outerProduct(p, slope * p + t.yx) + outerProduct(t.yx, p) + mat2(along);
    jacobian = beyond > 1.0 ? mat2(factor) : mat2(factor) + 2.0 * bend;
    return beyond * ((factor + 2.0 * along) * p + s * t.yx);
}

// By Newton's method.
vec2 undistort(lens_model lens, vec2 place)
{
    vec2 point = place * min(0.9 * lens.limit / max(length(place), 1e-20), 1.0);
    [[dont_unroll]] for (uint i = 0; i < 12; i++) {
        mat2 jacobian;
        vec2 miss = distort(lens, point, jacobian) - place;
        if (dot(miss, miss) < 1e-13)
            break;
        point -= inverse(jacobian) * miss;
    }
    return point;
}

// What a place sees, in view space: the point at depth d is origin + d ray.
vec3 lens_ray(lens_model lens, vec2 place, out vec3 origin)
{
    origin = vec3(lens.kind == LENS_ORTHOGRAPHIC ? place : vec2(0.0), 0.0);
    if (lens.kind == LENS_ORTHOGRAPHIC)
        return vec3(0.0, 0.0, 1.0);
    if (lens.kind == LENS_EQUIRECT)
        return vec3(sin(place.x) * cos(place.y), sin(place.y), cos(place.x) * cos(place.y));
    vec2 point = undistort(lens, place);
    if (lens.kind == LENS_OPENCV)
        return vec3(point, 1.0);
    float angle = max(length(point), 1e-20);
    return vec3(point * (angle < 0.01 ? 1.0 : sin(angle) / angle), cos(angle));
}

#endif
