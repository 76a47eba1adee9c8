#include "tests/support/path_tracer.h"

#include "tests/support/random.h"

static struct v3 random_direction(uint64_t *seed)
{
    return v3_from_angles(random_between(seed, 0, 2 * M_PI), asin(random_between(seed, -1, 1)));
}

/* Makes an area lamp a point lamp somewhere on it, and a wide sun a narrow one. */
static struct extra_light point_of(struct extra_light light, const struct frame *frame,
                                   struct v3 lit, uint64_t *seed)
{
    struct v3 axis = v3_load(light.direction);
    if (light.type == LIGHT_DIRECTIONAL) {
        struct v3 across = v3_unit(v3_cross(axis, random_direction(seed)));
        double offset = light.size[0] / 2 * sqrt(random_between(seed, 0, 1));
        v3_store(light.direction, v3_unit(v3_add(axis, v3_scale(across, offset))));
    } else if (light.type == LIGHT_AREA) {
        struct v3 right = v3_unit(v3_cross(axis, v3_load(frame->upright[1])));
        struct v3 place = v3_add(
            v3_scale(right, light.size[0] * random_between(seed, -0.5, 0.5)),
            v3_scale(v3_cross(axis, right), light.size[1] * random_between(seed, -0.5, 0.5)));
        place = v3_add(place, v3_load(light.position));
        v3_store(light.position, place);
        light.intensity *= fmax(v3_dot(axis, v3_unit(v3_sub(lit, place))), 0);
    }
    return light;
}

static struct v3 direct_light(struct shapes shapes, const struct frame *frame,
                              const struct shape_hit *hit, struct v3 to_eye, uint64_t *seed)
{
    struct v3 sum = {0};
    for (int i = -1; i < frame->params.lights.count; i++) {
        struct extra_light light =
            point_of(i < 0 ? reference_main_light(frame) : frame->params.lights.items[i], frame,
                     hit->point, seed);
        struct reference_incident incident = reference_incident(&light, hit->point);
        if (!light.shadows || shapes_trace(shapes, hit->point, incident.to_light).distance >
                                  incident.distance * 0.999)
            sum = v3_add(sum, color_times(incident.irradiance,
                                          reference_reflect(&hit->surface, to_eye,
                                                            incident.to_light, MODE_COMBINED)));
    }
    return sum;
}

static struct v3 follow_path(struct shapes shapes, const struct frame *frame, struct v3 ray,
                             uint64_t *seed)
{
    const struct frame_params *params = &frame->params;
    struct v3 sum = {0}, weight = {1, 1, 1}, origin = v3_load(frame->camera.eye);
    for (int bounce = 0;; bounce++) {
        struct shape_hit hit = shapes_trace(shapes, origin, ray);
        if (!hit.shape)
            return v3_add(sum, v3_scale(weight, params->env[0] ? params->env_intensity : 0));
        if (bounce > params->bounces)
            return sum;
        struct v3 to_eye = v3_scale(ray, -1);
        sum = v3_add(sum, color_times(weight, direct_light(shapes, frame, &hit, to_eye, seed)));
        /* A normal plus an even direction is spread as the cosine is. */
        ray = v3_unit(v3_add(hit.surface.normal, v3_scale(random_direction(seed), 0.9999)));
        weight = color_times(weight,
                             v3_scale(reference_reflect(&hit.surface, to_eye, ray, MODE_COMBINED),
                                      M_PI / v3_dot(ray, hit.surface.normal)));
        origin = hit.point;
    }
}

struct v3 path_trace(struct shapes shapes, const struct frame *frame, struct v3 ray, unsigned paths)
{
    uint64_t seed = 1 + (uint64_t)(1e9 * fabs(ray.x + 2 * ray.y));
    struct v3 sum = {0};
    for (unsigned i = 0; i < paths; i++)
        sum = v3_add(sum, follow_path(shapes, frame, ray, &seed));
    return v3_scale(sum, 1.0 / paths);
}
