#include "renderer/scene/formats/ply_plain_material.h"

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/ply_albedo.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NOTE(curve, values)                                                                        \
    "an unknown trainer: base colour (taken as " curve "), and any roughness, metallic and "       \
    "normals, by their names; " values
#define AS_LOGITS "they are assumed to be stored as logits"
#define AS_THEY_ARE "all lie from 0 to 1, and are assumed to be stored as they are"

/* Indexed by whether the colour is linear, and whether the values are stored as they are. */
static const char *const notes[2][2] = {{NOTE("sRGB", AS_LOGITS), NOTE("sRGB", AS_THEY_ARE)},
                                        {NOTE("linear", AS_LOGITS), NOTE("linear", AS_THEY_ARE)}};

enum { ROUGHNESS = 3, METALLIC = 4 };

/* Takes the first spelling that the file has. */
static bool find_any(const struct ply_element *vertex, const char *const *spellings, int *columns)
{
    struct error ignored;
    for (; *spellings; spellings++)
        if (ply_columns(vertex, *spellings, columns, &ignored))
            return true;
    columns[0] = -1;
    return false;
}

/* Most trainers write nx, ny and nz, and leave them zero. */
static bool find_normals(struct ply_plain_material *material, const struct ply_survey *survey,
                         struct error *err)
{
    bool zeros = true;
    if (find_any(survey->rows->element,
                 NAMES("normal_0 normal_1 normal_2", "normal_x normal_y normal_z", "nx ny nz"),
                 material->normal))
        for (int i = 0; i < 3 && zeros; i++)
            if (!ply_survey_is_within(survey, material->normal[i], 0, 0, &zeros, err))
                return false;
    if (zeros)
        material->normal[0] = -1;
    return true;
}

/* Trainers store logits, and converters the values themselves. Only the range tells which. */
static bool find_units(struct ply_plain_material *material, const struct ply_survey *survey,
                       bool *plain, struct error *err)
{
    const struct ply_element *vertex = survey->rows->element;
    *plain = true;
    for (size_t i = 0; i < COUNT_OF(material->columns) && *plain; i++) {
        int column = material->columns[i];
        material->units[i] = column < 0 ? 1 : ply_unit(vertex, column);
        if (column >= 0 && material->units[i] == 1 &&
            !ply_survey_is_within(survey, column, 0, 1, plain, err))
            return false;
    }
    if (!*plain)
        memset(material->units, 0, sizeof material->units);
    return true;
}

bool ply_plain_material_find(struct ply_plain_material *material, const struct ply_header *ply,
                             const struct ply_survey *survey, struct splat_header *header,
                             struct error *err)
{
    const struct ply_element *vertex = survey->rows->element;
    bool has_several = ply_column(vertex, "roughness_1") >= 0;
    material->found =
        !has_several &&
        find_any(vertex,
                 NAMES("base_color_0 base_color_1 base_color_2", "albedo_0 albedo_1 albedo_2",
                       "basecolor_0 basecolor_1 basecolor_2",
                       "base_color_r base_color_g base_color_b", "albedo_r albedo_g albedo_b"),
                 material->columns);
    if (!material->found)
        return true;
    find_any(vertex, NAMES("roughness", "roughness_0"), &material->columns[ROUGHNESS]);
    find_any(vertex, NAMES("metallic", "metalness", "metallic_0", "metalness_0"),
             &material->columns[METALLIC]);
    bool plain = false;
    if (!find_normals(material, survey, err) || !find_units(material, survey, &plain, err))
        return false;
    struct ply_albedo albedo = {material->columns, material->units[0], .is_linear = true};
    if (!ply_albedo_judge(&albedo, ply, survey->rows, header, err))
        return false;
    material->display_encoded = !albedo.is_linear;
    header->has_materials = true;
    header->notices &= ~notice_bit(NOTICE_MATERIALS_UNUSED);
    header->has_normals = material->normal[0] >= 0;
    header->material_note = notes[albedo.is_linear][plain];
    return true;
}

static float value_of(const struct ply_plain_material *material, const float *row, int index,
                      float absent)
{
    if (material->columns[index] < 0)
        return absent;
    float stored = row[material->columns[index]];
    return material->units[index] == 0 ? sigmoid(stored) : stored * material->units[index];
}

void ply_plain_material_decode(const struct ply_plain_material *material, const float *row,
                               struct splat *splat)
{
    const float matte_roughness = 0.4F;
    for (int i = 0; i < 3; i++) {
        float color = value_of(material, row, i, 0);
        splat->base_color[i] = material->display_encoded ? srgb_decode(color) : color;
        splat->normal[i] = material->normal[0] < 0 ? 0 : row[material->normal[i]];
    }
    splat->roughness = value_of(material, row, ROUGHNESS, matte_roughness);
    splat->metallic = value_of(material, row, METALLIC, 0);
}
