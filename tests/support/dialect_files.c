#include "tests/support/dialect_files.h"

#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "tests/support/splat_reading.h"

struct splat_list material_ball(uint32_t count, bool metal)
{
    struct splat_list ball = random_splats(count, 0, 1);
    for (uint32_t i = 0; i < count; i++) {
        float z = 1 - 2 * (i + 0.5F) / count;
        float ring = sqrtf(1 - z * z);
        const float n[3] = {ring * cosf(2.3999632F * i), ring * sinf(2.3999632F * i), z};
        float size = 2.5F / sqrtf(count);
        struct splat *splat = &ball.items[i];
        *splat = (struct splat){.position = {n[0], n[1], n[2]},
                                .scale = {size, 1.1F * size, 0.01F * size},
                                .rotation = {1 + n[2], -n[1], n[0], 0}, /* takes +z to n */
                                .opacity = 0.8F,
                                .base_color = {0.5F + 0.2F * n[0], 0.3F + 0.2F * n[1], 0.15F},
                                .roughness = metal ? 0.5F + 0.2F * n[0] : 0.4F,
                                .metallic = metal ? 0.6F + 0.3F * n[1] : 0,
                                .normal = {n[0], n[1], n[2]}};
        for (int c = 0; c < 3; c++)
            splat->dc[c] = (srgb_encode(splat->base_color[c]) - 0.5F) / SH_C0;
    }
    return ball;
}

static double logit(double value)
{
    return log(value / (1 - value));
}

static bool is(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

/* For a name that ends in a digit from 0 to 2. */
static double base_color(const struct splat *splat, const char *name)
{
    return splat->base_color[name[strlen(name) - 1] - '0'];
}

static double normal_or_nan(const struct splat *splat, const char *name)
{
    return name[0] == 'n' && strlen(name) == 2 ? splat->normal[name[1] - 'x'] : NAN;
}

static double r3dg(const struct splat *splat, const char *name)
{
    if (is(name, "base_color"))
        return logit((base_color(splat, name) - 0.03) / 0.77);
    return is(name, "roughness") ? logit((splat->roughness - 0.09) / 0.9)
                                 : normal_or_nan(splat, name);
}

static double older_r3dg(const struct splat *splat, const char *name)
{
    if (is(name, "base_color"))
        return logit(base_color(splat, name));
    if (is(name, "metallic"))
        return logit(splat->metallic);
    return is(name, "roughness") ? logit(pow(splat->roughness, 2)) : normal_or_nan(splat, name);
}

static double gs_ir(const struct splat *splat, const char *name)
{
    if (is(name, "albedo"))
        return logit(srgb_encode(base_color(splat, name)));
    if (is(name, "normal"))
        return 3 * splat->normal[name[7] - '0'];
    if (is(name, "metallic")) /* an untrained one keeps its first value */
        return splat->metallic > 0 ? logit(splat->metallic) : 1;
    return is(name, "roughness") ? logit((splat->roughness - 0.04) / 0.96) : NAN;
}

static double first_irgs(const struct splat *splat, const char *name)
{
    if (is(name, "base_color"))
        return logit(base_color(splat, name));
    return is(name, "roughness") ? logit(splat->roughness) : NAN;
}

static double irgs(const struct splat *splat, const char *name)
{
    return is(name, "base_color") ? r3dg(splat, name) : first_irgs(splat, name);
}

static double ref_gaussian(const struct splat *splat, const char *name)
{
    if (is(name, "ori_color"))
        return logit(srgb_encode(base_color(splat, name)));
    if (is(name, "refl_strength"))
        return logit(splat->metallic);
    return is(name, "roughness") ? logit(splat->roughness) : NAN;
}

static double gaussian_shader(const struct splat *splat, const char *name)
{
    double dielectric = 1 - splat->metallic;
    if (is(name, "f_dc"))
        return logit(srgb_encode(dielectric * base_color(splat, name))) + log(3);
    if (is(name, "specular"))
        return logit(0.04 * dielectric + splat->metallic * base_color(splat, name));
    if (is(name, "roughness"))
        return logit(splat->roughness);
    /* One half of the ball has learned its front correction, and the other its back one. */
    bool back = splat->position[0] < 0;
    if (name[0] != 'n' || back != (name[2] == '2'))
        return NAN;
    static const int rising_scale[3] = {2, 0, 1};
    double rotation[3][3];
    splat_rotation_matrix(splat, rotation);
    double guess = rotation[0][rising_scale[name[1] - 'x']];
    return splat->normal[name[1] - 'x'] + (back ? guess : -guess);
}

static double deferred_reflection(const struct splat *splat, const char *name)
{
    (void)splat;
    return is(name, "refl") ? -30 : NAN;
}

static double mesh2splat(const struct splat *splat, const char *name)
{
    if (is(name, "metallic"))
        return splat->metallic;
    return is(name, "roughness") ? splat->roughness : normal_or_nan(splat, name);
}

static double octahedral(const float n[3], int axis)
{
    double sum = fabsf(n[0]) + fabsf(n[1]) + fabsf(n[2]);
    double shared_sign = n[0] >= 0 && n[1] >= 0 ? 1 : -1;
    return n[2] >= 0 ? n[axis] / sum : (1 - fabsf(n[1 - axis]) / sum) * shared_sign;
}

static double compact_mesh2splat(const struct splat *splat, const char *name)
{
    static const char *const channels[] = {"red", "green", "blue"};
    for (int c = 0; c < 3; c++)
        if (is(name, channels[c]))
            return 255 * srgb_encode(splat->base_color[c]);
    if (is(name, "octa"))
        return 127.5 * (octahedral(splat->normal, name[6] - 'x') + 1);
    return 255 * (is(name, "opacity") ? splat->opacity : mesh2splat(splat, name));
}

#define SH "f_dc_*3 f_rest_*45 "
#define FLAT "scale_*2 rot_*4"
#define BAKED_LIGHT                                                                                \
    " incidents_dc_*3=1 incidents_rest_*45=1 visibility_dc_*1=1 visibility_rest_*15=1"

const struct dialect_file dialect_files[] = {
    {"Relightable3DGaussian (older", PLY_INRIA " base_color_*3 roughness metallic" BAKED_LIGHT,
     older_r3dg, .has_metal = true},
    {"Relightable3DGaussian:", PLY_INRIA " base_color_*3 roughness" BAKED_LIGHT, r3dg,
     .has_metal = false},
    {"GS-IR", "x y z " SH "opacity normal_*3 albedo_*3 roughness metallic scale_*3 rot_*4", gs_ir,
     .has_metal = true},
    {"IRGS:", "x y z " SH "opacity metallic=2 roughness base_color_*3 " FLAT, irgs,
     .surfels = true},
    {"IRGS (first",
     "x y z " SH "ind_dc_*3 ind_rest_*45 opacity metallic=2 roughness base_color_*3 " FLAT,
     first_irgs, .surfels = true},
    {"Ref-Gaussian",
     "x y z nx=1 ny nz nx2 ny2=1 nz2 " SH
     "ind_dc_*3 ind_rest_*45 ind_asg_*160 opacity refl_strength "
     "metalness=2 roughness ori_color_*3 diffuse_color_*3 " FLAT,
     ref_gaussian, .has_metal = true, .surfels = true},
    {"GaussianShader", "x y z nx ny nz nx2 ny2 nz2 f_dc_*3 " PLY_SHAPE " roughness specular*3",
     gaussian_shader, .has_metal = true},
    {"3DGS-DR", "x y z nx ny nz " SH "opacity refl scale_*3 rot_*4", deferred_reflection,
     .has_metal = false},
    {"Mesh2Splat:", "x y z nx ny nz f_dc_*3 metallicFactor roughnessFactor " PLY_SHAPE, mesh2splat,
     .has_metal = true},
    {"Mesh2Splat (compact",
     "x y z uchar:red uchar:green uchar:blue uchar:opacity rot_*4 scale_*3 uchar:octa_nx "
     "uchar:octa_ny uchar:roughness uchar:metallic",
     compact_mesh2splat, .has_metal = true, .bytes = true},
};
const size_t dialect_file_count = COUNT_OF(dialect_files);

static void adjust(const void *context, const struct splat *splat, const char *name, double *value)
{
    double stored = ((const struct dialect_file *)context)->stored(splat, name);
    if (!isnan(stored))
        *value = stored;
}

struct bytes write_dialect(const struct splat_list *ball, const struct dialect_file *dialect)
{
    return write_ply(ball, &(struct ply_recipe){.properties = dialect->properties,
                                                .adjust = adjust,
                                                .context = dialect});
}
