/* PLY with a property for each value of a splat, as trainers write it. */
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/foreign.h"
#include "renderer/scene/formats/format.h"
#include "renderer/scene/formats/ply_comments.h"
#include "renderer/scene/formats/ply_compressed.h"
#include "renderer/scene/formats/ply_harmonics.h"
#include "renderer/scene/formats/ply_material.h"

/* Where each value lies in a row; -1 if the file lacks it. */
struct layout {
    struct ply_rows rows;
    int position[3], scale[3], rotation[4], opacity, color[3], mip_filter;
    int sh[SH_REST_LIMIT * 3]; /* in the splat's order */
    unsigned sh_count;
    float opacity_unit; /* 0 for a logit */
    float color_unit;   /* 0 for a harmonic coefficient */
    struct ply_material material;
};

static void apply_mip_filter(float radius, int axes, struct splat *splat)
{
    for (int i = 0; i < axes && radius != 0; i++) {
        float widened = sqrtf(splat->scale[i] * splat->scale[i] + radius * radius);
        splat->opacity *= splat->scale[i] / widened;
        splat->scale[i] = widened;
    }
}

static void decode_row(const struct layout *layout, const float *row, struct splat *splat)
{
    for (int i = 0; i < 3; i++) {
        float color = row[layout->color[i]];
        splat->position[i] = row[layout->position[i]];
        splat->scale[i] = layout->scale[i] < 0 ? 0 : expf(row[layout->scale[i]]);
        splat->dc[i] = layout->color_unit == 0 ? color : dc_of_color(color * layout->color_unit);
    }
    for (int i = 0; i < 4; i++)
        splat->rotation[i] = row[layout->rotation[i]];
    float opacity = row[layout->opacity];
    splat->opacity =
        layout->opacity_unit == 0 ? sigmoid(opacity) : at_most_one(opacity * layout->opacity_unit);
    const int *column = layout->sh;
    for (unsigned k = 0; k < layout->sh_count; k++, column += 3) {
        splat->sh[k][0] = row[column[0]];
        splat->sh[k][1] = row[column[1]];
        splat->sh[k][2] = row[column[2]];
    }
    if (layout->mip_filter >= 0)
        apply_mip_filter(row[layout->mip_filter], layout->scale[2] < 0 ? 2 : 3, splat);
    if (layout->material.dialect)
        ply_material_decode(&layout->material, row, splat);
}

static bool decode(const void *context, struct batch *batch, struct error *err)
{
    const struct layout *layout = context;
    const float *row = ply_rows_read(&layout->rows, batch, err);
    if (!row)
        return false;
    for (uint32_t i = 0; i < batch->count; i++, row += layout->rows.element->property_count)
        decode_row(layout, row, &batch->splats[i]);
    return true;
}

/* What takes the column's values to the range 0 to 1. */
static float unit_of(const struct ply_element *vertex, int column)
{
    enum ply_type type = vertex->properties[column].type;
    if (type == PLY_U8)
        return 1.0F / UINT8_MAX;
    return type == PLY_U16 ? 1.0F / UINT16_MAX : 1;
}

static bool find_opacity(struct layout *layout, const struct ply_element *vertex, struct error *err)
{
    bool linear = ply_column(vertex, "opacity_linear") >= 0;
    if (!ply_columns(vertex, linear ? "opacity_linear" : "opacity", &layout->opacity, err))
        return false;
    if (linear || vertex->properties[layout->opacity].type == PLY_U8)
        layout->opacity_unit = unit_of(vertex, layout->opacity);
    return true;
}

static bool find_colors(struct layout *layout, const struct ply_element *vertex,
                        struct splat_header *header, struct error *err)
{
    bool rgb = ply_column(vertex, "f_dc_0") < 0 && ply_column(vertex, "red") >= 0;
    if (!ply_columns(vertex, rgb ? "red green blue" : "f_dc_0 f_dc_1 f_dc_2", layout->color, err) ||
        !ply_harmonic_columns(vertex, layout->sh, &header->sh_degree, err))
        return false;
    layout->color_unit = rgb ? unit_of(vertex, layout->color[0]) : 0;
    layout->sh_count = sh_rest_count(header->sh_degree);
    return true;
}

static bool find_layout(struct layout *layout, const struct ply_element *vertex,
                        struct splat_header *header, struct error *err)
{
    layout->scale[2] = ply_column(vertex, "scale_2");
    layout->mip_filter = ply_column(vertex, "filter_3D");
    if (layout->mip_filter >= 0)
        ply_set_mip_filter(header);
    return ply_columns(vertex, "x y z", layout->position, err) &&
           ply_columns(vertex, "scale_0 scale_1", layout->scale, err) &&
           ply_columns(vertex, "rot_0 rot_1 rot_2 rot_3", layout->rotation, err) &&
           find_opacity(layout, vertex, err) && find_colors(layout, vertex, header, err);
}

static bool check_is_splats(const struct ply_header *ply, const struct ply_element *vertex,
                            struct error *err)
{
    if (ply_column(vertex, "alpha_asg_0") >= 0 && ply_column(vertex, "f_dc_0") < 0)
        return unreadable(err, "this is a GS^3 scene, whose colours need its neural networks");
    if (ply_column(vertex, "scale_0") >= 0 || ply_column(vertex, "rot_0") >= 0)
        return true;
    const struct ply_element *faces = ply_element(ply, "face");
    if (faces && faces->count > 0)
        return refuse_mesh(err);
    return refuse_point_cloud(err);
}

/* Converters give flat scenes a third deviation of 1e-6 or less, the same for every splat. */
static bool find_surfels(const struct layout *layout, const struct ply_survey *survey,
                         struct splat_header *header, struct error *err)
{
    header->surfels |= layout->scale[2] < 0;
    if (header->surfels)
        return true;
    float thickness = ply_survey_median(survey, layout->scale[2]);
    float width = fminf(ply_survey_median(survey, layout->scale[0]),
                        ply_survey_median(survey, layout->scale[1]));
    if (!(thickness < logf(2e-6F) && thickness < width + logf(0.01F)))
        return true;
    return ply_survey_is_constant(survey, layout->scale[2], &header->surfels, err);
}

/* Moves the origin into a scene that lies so far out that narrowing to floats would blur it. */
static void find_origin(struct layout *layout, const struct ply_survey *survey,
                        struct splat_header *header)
{
    const float far_in_deviations = 4096;
    float deviation = expf(fmaxf(ply_survey_median(survey, layout->scale[0]),
                                 ply_survey_median(survey, layout->scale[1])));
    for (int i = 0; i < 3; i++) {
        int column = layout->position[i];
        bool narrowed = layout->rows.encoding == PLY_ASCII ||
                        layout->rows.element->properties[column].type != PLY_F32;
        float middle = narrowed ? ply_survey_median(survey, column) : 0;
        if (isfinite(middle) && fabsf(middle) > far_in_deviations * deviation)
            header->origin[i] = layout->rows.shifts[column] = middle;
    }
}

/* Settles what only the values can tell. */
static bool survey_rows(struct layout *layout, struct splat_header *header, struct error *err)
{
    struct ply_survey survey;
    bool done = ply_survey_open(&survey, &layout->rows, err) &&
                find_surfels(layout, &survey, header, err) &&
                ply_material_find(&layout->material, &survey, header, err);
    if (done)
        find_origin(layout, &survey, header);
    ply_survey_close(&survey);
    return done;
}

static bool read_vertices(const struct scene_input *input, const struct ply_header *ply,
                          const struct ply_element *vertex, struct splat_header *header,
                          struct error *err)
{
    if (ply_column(vertex, "packed_position") >= 0)
        return ply_compressed_read(input, ply, header, err);
    struct layout layout = {0};
    bool done = check_is_splats(ply, vertex, err) &&
                splat_header_set_count(header, vertex->count, err) &&
                find_layout(&layout, vertex, header, err) &&
                ply_rows_open(&layout.rows, &input->source, ply, vertex, err) &&
                survey_rows(&layout, header, err) &&
                batches_emit(header, decode, &layout, input->sink, err);
    ply_rows_close(&layout.rows);
    return done;
}

bool ply_read(const struct scene_input *input, struct error *err)
{
    struct ply_header *ply = ply_header_read(&input->source, err);
    if (!ply)
        return false;
    struct splat_header header = splat_header_default("ply", -1);
    ply_apply_comments(ply, &header);
    const struct ply_element *vertex = ply_element(ply, "vertex");
    bool done = vertex ? read_vertices(input, ply, vertex, &header, err)
                       : unreadable(err, "the PLY header has no vertex element, and so no splats");
    ply_header_destroy(ply);
    return done;
}
