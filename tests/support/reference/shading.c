#include "tests/support/reference/shading.h"

#include "tests/support/reference/footprint.h"

double reference_decode_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

double reference_encode_srgb(double value)
{
    return value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

struct v3 reference_linear_color(struct srgb8 color)
{
    return (struct v3){reference_decode_srgb(color.rgb[0] / 255.0),
                       reference_decode_srgb(color.rgb[1] / 255.0),
                       reference_decode_srgb(color.rgb[2] / 255.0)};
}

/* The associated Legendre function, with the Condon-Shortley phase. */
static double legendre(int degree, int order, double z)
{
    double value = 1;
    for (int i = 1; i <= order; i++)
        value *= -(2 * i - 1) * sqrt(fmax(1 - z * z, 0));
    double before = 0;
    for (int l = order + 1; l <= degree; l++) {
        double next = ((2 * l - 1) * z * value - (l + order - 1) * before) / (l - order);
        before = value;
        value = next;
    }
    return value;
}

/* From the general formula, so that no constant is shared with the shaders. */
static double real_harmonic(int degree, int order, struct v3 way)
{
    int size = order < 0 ? -order : order;
    double norm =
        sqrt((2 * degree + 1) / (4 * M_PI) * tgamma(degree - size + 1) / tgamma(degree + size + 1));
    double turn = size * atan2(way.y, way.x);
    double around = order == 0 ? 1 : M_SQRT2 * (order < 0 ? sin(turn) : cos(turn));
    return norm * around * legendre(degree, size, way.z);
}

struct v3 reference_harmonics(const struct splat *splat, unsigned degree, struct v3 way)
{
    struct v3 sum = {0.5, 0.5, 0.5};
    for (int l = 0; l <= (int)degree; l++)
        for (int m = -l; m <= l; m++) {
            const float *weights = l == 0 ? splat->dc : splat->sh[l * l + l + m - 1];
            sum = v3_add(sum, v3_scale(v3_from_floats(weights), real_harmonic(l, m, way)));
        }
    return (struct v3){fmax(sum.x, 0), fmax(sum.y, 0), fmax(sum.z, 0)};
}

static double smith(double cosine, double a2)
{
    return 2 * cosine / (cosine + sqrt(a2 + (1 - a2) * cosine * cosine));
}

struct v3 reference_reflect(const struct reference_surface *surface, struct v3 to_eye,
                            struct v3 to_light, int mode)
{
    double nl = v3_dot(surface->normal, to_light);
    double nv = v3_dot(surface->normal, to_eye);
    if (!(nl > 0 && nv > 0))
        return (struct v3){0};
    struct v3 half = v3_unit(v3_add(to_eye, to_light));
    double a2 = pow(surface->roughness, 4);
    double density = a2 / (M_PI * pow(pow(v3_dot(surface->normal, half), 2) * (a2 - 1) + 1, 2));
    double lobe = density * smith(nl, a2) * smith(nv, a2) / fmax(4 * nl * nv, 1e-6);
    double channels[3];
    v3_store(channels, surface->base);
    for (int i = 0; i < 3; i++) {
        double head_on = 0.04 + (channels[i] - 0.04) * surface->metallic;
        double fresnel = head_on + (1 - head_on) * pow(1 - v3_dot(to_eye, half), 5);
        double diffuse = (1 - fresnel) * (1 - surface->metallic) * channels[i] / M_PI;
        channels[i] =
            (mode == MODE_SPECULAR ? 0 : diffuse) + (mode == MODE_DIFFUSE ? 0 : fresnel * lobe);
    }
    return v3_scale(v3_load(channels), nl);
}

static double cone_share(const struct extra_light *spot, struct v3 to_light)
{
    double cosine = -v3_dot(to_light, v3_load(spot->direction));
    double t =
        (cosine - cos(spot->outer_angle)) / (cos(spot->inner_angle) - cos(spot->outer_angle));
    t = fmin(fmax(t, 0), 1);
    return t * t * (3 - 2 * t);
}

struct reference_incident reference_incident(const struct extra_light *light, struct v3 position)
{
    struct reference_incident incident = {.to_light = v3_load(light->direction), .distance = 1e30};
    double irradiance = light->intensity;
    if (light->type != LIGHT_DIRECTIONAL) {
        struct v3 offset = v3_sub(v3_load(light->position), position);
        incident.to_light = v3_unit(offset);
        incident.distance = v3_length(offset);
        irradiance /= v3_dot(offset, offset);
    }
    if (light->type == LIGHT_SPOT)
        irradiance *= cone_share(light, incident.to_light);
    incident.irradiance = v3_scale(reference_linear_color(light->color), irradiance);
    return incident;
}

struct extra_light reference_main_light(const struct frame *frame)
{
    struct extra_light light = {.type = LIGHT_DIRECTIONAL,
                                .color = frame->params.light_color,
                                .intensity = frame->params.intensity,
                                .size = {frame->params.light_size},
                                .shadows = true};
    v3_store(light.direction, v3_load(frame->light));
    return light;
}

/* A normal that faces away is mirrored, so that it faces the eye. */
static struct v3 light_surface(const struct reference_surface *surface, struct v3 position,
                               const struct extra_light *light, const struct frame *frame)
{
    struct reference_incident incident = reference_incident(light, position);
    struct v3 to_eye = v3_unit(v3_sub(v3_load(frame->camera.eye), position));
    struct reference_surface facing = *surface;
    double cosine = v3_dot(facing.normal, to_eye);
    facing.normal =
        v3_unit(v3_add(facing.normal, v3_scale(to_eye, fmax(fabs(cosine), 0.01) - cosine)));
    return m3_apply(m3_diagonal(incident.irradiance),
                    reference_reflect(&facing, to_eye, incident.to_light, frame->params.mode));
}

struct v3 reference_shade(const struct reference_surface *surface, struct v3 position,
                          const struct frame *frame)
{
    const struct frame_params *params = &frame->params;
    switch (params->mode) {
    case MODE_NORMALS:
        return v3_scale(v3_add(surface->normal, (struct v3){1, 1, 1}), 0.5);
    case MODE_BASE_COLOR:
        return surface->base;
    case MODE_ROUGHNESS:
        return (struct v3){.x = surface->roughness};
    case MODE_METALLIC:
        return (struct v3){.x = surface->metallic};
    default:
        break;
    }
    struct extra_light main_light = reference_main_light(frame);
    struct v3 sum = light_surface(surface, position, &main_light, frame);
    for (int i = 0; i < params->lights.count; i++)
        sum = v3_add(sum, light_surface(surface, position, &params->lights.items[i], frame));
    return sum;
}
