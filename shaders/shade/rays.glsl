// From pixels of the output to the world, which is measured from the eye. Include it after
// PASS_ARGS and before lighting.glsl.

#include "shaders/lib/lens.glsl"

const bool ANY_LENS = (VARIANT & SHADE_ANY_LENS) != 0;

#define LINE_OF_SIGHT(position) \
    (ANY_LENS && args.camera.lens.kind == LENS_ORTHOGRAPHIC ? args.camera.world_from_view[2] : (position))

// The point at depth d is origin + d ray. Only an orthographic lens has an origin off the eye.
vec3 ray_through(vec2 pixel, out vec3 origin)
{
    origin = vec3(0.0);
    if (!ANY_LENS)
        return args.ray_from_pixel * vec3(pixel, 1.0);
    vec3 ray = lens_ray(args.camera.lens, (pixel - args.camera.principal) / args.camera.focal, origin);
    origin = args.camera.world_from_view * origin;
    return args.camera.world_from_view * ray;
}

vec3 point_on_ray(vec3 origin, vec3 ray, float depth)
{
    return ANY_LENS ? origin + depth * ray : depth * ray;
}
