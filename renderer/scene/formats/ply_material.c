#include "renderer/scene/formats/ply_material.h"

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/ply_albedo.h"

/* A value is floor + range * (the stored number, or its sigmoid). */
struct activation {
    const char *names; /* NULL if the dialect has no such value */
    enum { LOGIT, PLAIN } stored;
    float floor, range;
};

struct dialect {
    const char *markers; /* properties that it must have, beside those that it uses */
    const char *note;
    struct activation base_color; /* if absent, the baked colour without its higher bands */
    struct activation roughness, metallic;
    const char *normal, *reflectance;
    void (*finish)(const struct ply_material *material, const float *row, struct splat *splat);
    enum splat_facing facing;
    bool display_encoded; /* the base colour */
    bool needs_surfels;
    bool from_mesh;
    bool is_gs_ir; /* then one of `gs_ir_variants` takes its place */
};

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Finds the metal share and base colour that reflect as much, diffusely and head-on, as the base
 * colour does now and `f0`. With u = 1 - metallic: u base = diffuse, 0.04 u + (1 - u) base = f0. */
static void fit_reflectance(struct splat *splat, const float f0[3])
{
    float diffuse = luminance(splat->base_color);
    float specular = luminance(f0);
    splat->metallic = 0;
    if (specular <= DIELECTRIC_F0)
        return;
    float sum = diffuse + specular;
    float dielectric =
        2 * diffuse / (sum + sqrtf(fmaxf(sum * sum - 4 * DIELECTRIC_F0 * diffuse, 0)));
    splat->metallic = 1 - dielectric;
    for (int i = 0; i < 3; i++)
        splat->base_color[i] =
            fminf(fmaxf(splat->base_color[i] + f0[i] - DIELECTRIC_F0 * dielectric, 0), 1);
}

static void order_axes_by_scale(const struct splat *splat, unsigned order[3])
{
    const float *scale = splat->scale;
    order[0] = scale[1] < scale[0];
    order[1] = 1 - order[0];
    order[2] = 2;
    for (unsigned i = 2; i > 0 && scale[2] < scale[order[i - 1]]; i--) {
        order[i] = order[i - 1];
        order[i - 1] = 2;
    }
}

static void finish_third_axis(const struct ply_material *material, const float *row,
                              struct splat *splat)
{
    (void)material, (void)row;
    splat_axis(splat, 2, splat->normal);
}

/* Its lobe uses the stored roughness where GGX has the square. */
static void finish_older_r3dg(const struct ply_material *material, const float *row,
                              struct splat *splat)
{
    (void)material, (void)row;
    splat->roughness = sqrtf(splat->roughness);
}

/* The writer loses the signs of x and y below the equator; the face normal has them. */
static void finish_mesh2splat_compact(const struct ply_material *material, const float *row,
                                      struct splat *splat)
{
    float x = row[material->normal[0]] * (2.0F / UINT8_MAX) - 1;
    float y = row[material->normal[1]] * (2.0F / UINT8_MAX) - 1;
    float z = 1 - fabsf(x) - fabsf(y);
    float face[3];
    splat_axis(splat, 2, face);
    bool signs_lost = z < 0 && (x < 0 || y < 0);
    splat->normal[0] = z >= 0 ? x : copysignf(1 - fabsf(y), signs_lost ? face[0] : 1);
    splat->normal[1] = z >= 0 ? y : copysignf(1 - fabsf(x), signs_lost ? face[1] : 1);
    splat->normal[2] = z;
}

static void finish_gaussian_shader(const struct ply_material *material, const float *row,
                                   struct splat *splat)
{
    unsigned order[3];
    order_axes_by_scale(splat, order);
    float f0[3];
    float guess[3];
    float front[3];
    float back[3];
    for (int i = 0; i < 3; i++) {
        float diffuse = sigmoid(splat->dc[i] - logf(3));
        splat->dc[i] = dc_of_color(diffuse);
        splat->base_color[i] = srgb_decode(diffuse);
        f0[i] = sigmoid(row[material->reflectance[i]]);
        /* The trainer takes a row of the rotation for the shortest axis, and fits to that. */
        float axis[3];
        splat_axis(splat, order[i], axis);
        guess[i] = axis[0];
        front[i] = row[material->normal[i]];
        back[i] = row[material->normal[i + 3]];
    }
    /* Each side has a learned correction, and a side that training never saw keeps zero. */
    bool seen_from_front = dot(front, front) >= dot(back, back);
    for (int i = 0; i < 3; i++)
        splat->normal[i] = seen_from_front ? guess[i] + front[i] : back[i] - guess[i];
    memset(splat->sh, 0, sizeof splat->sh);
    fit_reflectance(splat, f0);
}

/* The picture is the baked colour mixed with a perfect mirror. */
static void finish_deferred_reflection(const struct ply_material *material, const float *row,
                                       struct splat *splat)
{
    const float matte_roughness = 0.4F;
    float mirror = sigmoid(row[material->reflectance[0]]);
    unsigned order[3];
    order_axes_by_scale(splat, order);
    splat_axis(splat, order[0], splat->normal);
    for (int i = 0; i < 3; i++)
        splat->base_color[i] *= 1 - mirror;
    splat->roughness = matte_roughness * (1 - mirror);
    fit_reflectance(splat, (const float[]){mirror, mirror, mirror});
}

#define BASE_COLOR "base_color_0 base_color_1 base_color_2"
#define GS_IR_FIELDS                                                                               \
    .base_color = {"albedo_0 albedo_1 albedo_2", LOGIT, 0, 1},                                     \
    .roughness = {"roughness", LOGIT, 0.04F, 0.96F}, .normal = "normal_0 normal_1 normal_2",       \
    .facing = FACING_KEPT
#define GS_IR_METALLIC .metallic = {"metallic", LOGIT, 0, 1}
#define GS_IR_NOTE(curve, rest) "GS-IR or GI-GS: albedo (taken as " curve "), roughness" rest
#define WITH_METAL ", metallic and normals"
#define WITHOUT_METAL                                                                              \
    " and normals; metallic is the same everywhere, so it was not trained and is taken as 0"

/* Indexed by whether it was trained with --gamma, and with --metallic. No file records either. */
static const struct dialect gs_ir_variants[2][2] = {
    {{GS_IR_FIELDS, .display_encoded = true, .note = GS_IR_NOTE("sRGB", WITHOUT_METAL)},
     {GS_IR_FIELDS, GS_IR_METALLIC, .display_encoded = true,
      .note = GS_IR_NOTE("sRGB", WITH_METAL)}},
    {{GS_IR_FIELDS, .note = GS_IR_NOTE("linear", WITHOUT_METAL)},
     {GS_IR_FIELDS, GS_IR_METALLIC, .note = GS_IR_NOTE("linear", WITH_METAL)}},
};

/* The first whose properties are all there is taken. */
static const struct dialect dialects[] = {
    {.note = "Mesh2Splat (compact): base colour, roughness, metallic and normals",
     .display_encoded = true,
     .roughness = {"roughness", PLAIN, 0, 1.0F / UINT8_MAX},
     .metallic = {"metallic", PLAIN, 0, 1.0F / UINT8_MAX},
     .normal = "octa_nx octa_ny",
     .finish = finish_mesh2splat_compact,
     .facing = FACING_KEPT,
     .from_mesh = true},
    {.note = "Mesh2Splat: base colour, roughness, metallic and normals",
     .display_encoded = true,
     .roughness = {"roughnessFactor", PLAIN, 0, 1},
     .metallic = {"metallicFactor", PLAIN, 0, 1},
     .normal = "nx ny nz",
     .facing = FACING_KEPT,
     .from_mesh = true},
    {.note = "Ref-Gaussian: base colour, roughness, reflection strength as metallic, and surfel "
             "normals; baked diffuse and indirect light are not used",
     .base_color = {"ori_color_0 ori_color_1 ori_color_2", LOGIT, 0, 1},
     .display_encoded = true,
     .roughness = {"roughness", LOGIT, 0, 1},
     .metallic = {"refl_strength", LOGIT, 0, 1},
     .finish = finish_third_axis},
    {.note = "GaussianShader: roughness and normals; base colour and metallic are fitted to its "
             "diffuse colour, which holds the capture's light, and its specular tint",
     .roughness = {"roughness", LOGIT, 0, 1},
     .normal = "nx ny nz nx2 ny2 nz2",
     .reflectance = "specular0 specular1 specular2",
     .finish = finish_gaussian_shader},
    {GS_IR_FIELDS, GS_IR_METALLIC, .is_gs_ir = true},
    {.markers = "incidents_dc_0",
     .note = "Relightable3DGaussian (older layout): base colour, roughness, metallic and normals; "
             "baked incident light and visibility are not used",
     .base_color = {BASE_COLOR, LOGIT, 0, 1},
     .roughness = {"roughness", LOGIT, 0, 1},
     .metallic = {"metallic", LOGIT, 0, 1},
     .normal = "nx ny nz",
     .finish = finish_older_r3dg,
     .facing = FACING_KEPT},
    {.markers = "incidents_dc_0",
     .note = "Relightable3DGaussian: base colour, roughness and normals; baked incident light and "
             "visibility are not used",
     .base_color = {BASE_COLOR, LOGIT, 0.03F, 0.77F},
     .roughness = {"roughness", LOGIT, 0.09F, 0.9F},
     .normal = "nx ny nz",
     .facing = FACING_KEPT},
    {.markers = "ind_dc_0",
     .note = "IRGS (first stage): base colour, roughness and surfel normals; metallic and baked "
             "indirect light are not used",
     .base_color = {BASE_COLOR, LOGIT, 0, 1},
     .roughness = {"roughness", LOGIT, 0, 1},
     .finish = finish_third_axis,
     .needs_surfels = true},
    {.note = "IRGS: base colour, roughness and surfel normals; metallic is not used, as in its own "
             "renderer",
     .base_color = {BASE_COLOR, LOGIT, 0.03F, 0.77F},
     .roughness = {"roughness", LOGIT, 0, 1},
     .finish = finish_third_axis,
     .needs_surfels = true},
    {.note =
         "3DGS-DR: shortest-axis normals; base colour, roughness and metallic are fitted to its "
         "mirror weight and baked colour, which holds the capture's light",
     .display_encoded = true,
     .reflectance = "refl",
     .finish = finish_deferred_reflection},
};

/* For files with material properties that no dialect above decodes; the first match is told. */
static const struct {
    const char *property;
    const char *note;
} undecoded[] = {
    {"roughness_0", "SVG-IR: its several materials a splat are not used"},
    {"alpha_asg_0", "GS^3: its materials need its neural networks and are not used"},
    {"roughness", "its material properties are in an unknown layout and are not used"},
};

static bool find_optional(const struct ply_element *vertex, const char *names, int *columns)
{
    struct error ignored;
    columns[0] = -1;
    return !names || ply_columns(vertex, names, columns, &ignored);
}

static bool matches(const struct dialect *dialect, const struct ply_element *vertex,
                    struct ply_material *material)
{
    int marker = 0;
    return find_optional(vertex, dialect->markers, &marker) &&
           find_optional(vertex, dialect->base_color.names, material->base_color) &&
           find_optional(vertex, dialect->roughness.names, &material->roughness) &&
           find_optional(vertex, dialect->metallic.names, &material->metallic) &&
           find_optional(vertex, dialect->normal, material->normal) &&
           find_optional(vertex, dialect->reflectance, material->reflectance);
}

static void note_without_dialect(const struct ply_element *vertex, struct splat_header *header)
{
    for (size_t i = 0; i < COUNT_OF(undecoded); i++) {
        if (ply_column(vertex, undecoded[i].property) >= 0) {
            header->material_note = undecoded[i].note;
            header->notices |= notice_bit(NOTICE_MATERIALS_UNUSED);
            return;
        }
    }
    header->material_note = header->surfels ? "2DGS: surfel normals" : NULL;
}

static const struct dialect *find_gs_ir_variant(const struct ply_material *material,
                                                const struct ply_header *ply,
                                                const struct ply_survey *survey,
                                                struct splat_header *header, struct error *err)
{
    bool no_metal = false;
    struct ply_albedo albedo = {.columns = material->base_color};
    if (!ply_survey_is_constant(survey, material->metallic, &no_metal, err) ||
        !ply_albedo_judge(&albedo, ply, survey->rows, header, err))
        return NULL;
    return &gs_ir_variants[albedo.is_linear][!no_metal];
}

/* GS-IR starts every logit at 1, and leaves it there until its second stage. */
static bool find_untrained(struct ply_material *material, const struct ply_survey *survey,
                           struct error *err)
{
    return ply_survey_is_within(survey, material->base_color[0], 1, 1, &material->is_untrained,
                                err);
}

bool ply_material_find(struct ply_material *material, const struct ply_header *ply,
                       const struct ply_survey *survey, struct splat_header *header,
                       struct error *err)
{
    const struct ply_element *vertex = survey->rows->element;
    const struct dialect *dialect = NULL;
    for (size_t i = 0; !dialect && i < COUNT_OF(dialects); i++)
        if ((header->surfels || !dialects[i].needs_surfels) &&
            matches(&dialects[i], vertex, material))
            dialect = &dialects[i];
    if (!dialect) {
        note_without_dialect(vertex, header);
        return true;
    }
    if (dialect->is_gs_ir && !find_untrained(material, survey, err))
        return false;
    if (material->is_untrained) {
        header->material_note = "GS-IR or GI-GS, first stage: its materials are not trained yet";
        return true;
    }
    if (dialect->is_gs_ir)
        dialect = find_gs_ir_variant(material, ply, survey, header, err);
    if (!dialect)
        return false;
    material->dialect = dialect;
    header->has_materials = header->has_normals = true;
    header->material_note = dialect->note;
    header->facing = dialect->facing;
    if (dialect->from_mesh) { /* glTF's axes, and thin splats that its viewer draws as any other */
        memcpy(header->up, (const double[]){0, 1, 0}, sizeof header->up);
        header->up_is_stated = true;
        header->surfels = false;
    }
    return true;
}

static float activate(const struct activation *activation, const float *row, int column)
{
    if (!activation->names)
        return 0;
    float value = activation->stored == LOGIT ? sigmoid(row[column]) : row[column];
    return at_most_one(activation->floor + activation->range * value);
}

void ply_material_decode(const struct ply_material *material, const float *row, struct splat *splat)
{
    const struct dialect *dialect = material->dialect;
    for (int i = 0; i < 3; i++) {
        float color = dialect->base_color.names
                          ? activate(&dialect->base_color, row, material->base_color[i])
                          : clamped_color_of_dc(splat->dc[i]);
        splat->base_color[i] = dialect->display_encoded ? srgb_decode(color) : color;
        splat->normal[i] = dialect->normal ? row[material->normal[i]] : 0;
    }
    splat->roughness = activate(&dialect->roughness, row, material->roughness);
    splat->metallic = activate(&dialect->metallic, row, material->metallic);
    if (dialect->finish)
        dialect->finish(material, row, splat);
}
