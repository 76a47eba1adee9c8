/* PLY with a property for each value of a splat, as trainers write it. */
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/foreign.h"
#include "renderer/scene/formats/format.h"
#include "renderer/scene/formats/ply_camera.h"
#include "renderer/scene/formats/ply_comments.h"
#include "renderer/scene/formats/ply_compressed.h"
#include "renderer/scene/formats/ply_harmonics.h"
#include "renderer/scene/formats/ply_material.h"
#include "renderer/scene/formats/ply_plain_material.h"

/* Where each value lies in a row; -1 if the file lacks it. */
struct layout {
    struct ply_rows rows;
    int position[3], scale[3], rotation[4], opacity, color[3], mip_filter;
    int sh[SH_REST_LIMIT * 3]; /* in the splat's order */
    unsigned sh_count;
    float opacity_unit; /* 0 for a logit */
    bool linear_scales;
    float color_unit; /* 0 for a harmonic coefficient */
    struct ply_material material;
    struct ply_plain_material plain_material;
};

static void apply_mip_filter(float radius, int axes, struct splat *splat)
{
    for (int i = 0; i < axes && radius != 0; i++) {
        float widened = sqrtf(splat->scale[i] * splat->scale[i] + radius * radius);
        splat->opacity *= splat->scale[i] / widened;
        splat->scale[i] = widened;
    }
}

static float deviation(const struct layout *layout, float stored)
{
    return layout->linear_scales ? stored : expf(stored);
}

static void decode_row(const struct layout *layout, const float *row, struct splat *splat)
{
    for (int i = 0; i < 3; i++) {
        float color = row[layout->color[i]];
        splat->position[i] = row[layout->position[i]];
        splat->scale[i] = layout->scale[i] < 0 ? 0 : deviation(layout, row[layout->scale[i]]);
        splat->dc[i] = layout->color_unit == 0 ? color : dc_of_color(color * layout->color_unit);
    }
    for (int i = 0; i < 4; i++)
        splat->rotation[i] = layout->rotation[0] < 0 ? (float)(i == 0) : row[layout->rotation[i]];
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
    else if (layout->plain_material.found)
        ply_plain_material_decode(&layout->plain_material, row, splat);
}

static bool decode(const void *context, struct batch *batch, struct error *err)
{
    const struct layout *layout = context;
    const float *row = ply_rows_read(&layout->rows, batch, err);
    if (!row || !batch_check_written(batch, layout->rows.source, layout->rows.element->count, err))
        return false;
    for (uint32_t i = 0; i < batch->count; i++, row += layout->rows.element->property_count)
        decode_row(layout, row, &batch->splats[i]);
    return true;
}

static bool find_opacity(struct layout *layout, const struct ply_element *vertex, struct error *err)
{
    bool linear = ply_column(vertex, "opacity_linear") >= 0;
    if (!ply_columns(vertex, linear ? "opacity_linear" : "opacity", &layout->opacity, err))
        return false;
    if (linear || vertex->properties[layout->opacity].type == PLY_U8)
        layout->opacity_unit = ply_unit(vertex, layout->opacity);
    return true;
}

static bool find_colors(struct layout *layout, const struct ply_element *vertex,
                        struct splat_header *header, struct error *err)
{
    bool rgb = ply_column(vertex, "f_dc_0") < 0 && ply_column(vertex, "red") >= 0;
    if (!ply_columns(vertex, rgb ? "red green blue" : "f_dc_0 f_dc_1 f_dc_2", layout->color, err) ||
        !ply_harmonic_columns(vertex, layout->sh, header, err))
        return false;
    layout->color_unit = rgb ? ply_unit(vertex, layout->color[0]) : 0;
    layout->sh_count = sh_rest_count(header->sh_degree);
    return true;
}

/* A ball has one scale, and needs no rotation. */
static bool find_shape(struct layout *layout, const struct ply_element *vertex, struct error *err)
{
    int only = ply_column(vertex, ply_column(vertex, "scale_0") >= 0 ? "scale_0" : "scale");
    layout->scale[2] = ply_column(vertex, "scale_2");
    bool is_ball = only >= 0 && ply_column(vertex, "scale_1") < 0 && layout->scale[2] < 0;
    if (!is_ball)
        return ply_columns(vertex, "scale_0 scale_1", layout->scale, err) &&
               ply_columns(vertex, "rot_0 rot_1 rot_2 rot_3", layout->rotation, err);
    layout->scale[0] = layout->scale[1] = layout->scale[2] = only;
    layout->rotation[0] = -1;
    return true;
}

static bool find_layout(struct layout *layout, const struct ply_element *vertex,
                        struct splat_header *header, struct error *err)
{
    layout->mip_filter = ply_column(vertex, "filter_3D");
    if (layout->mip_filter >= 0)
        ply_set_mip_filter(header);
    return ply_columns(vertex, "x y z", layout->position, err) && find_shape(layout, vertex, err) &&
           find_opacity(layout, vertex, err) && find_colors(layout, vertex, header, err);
}

static bool check_is_splats(const struct ply_header *ply, const struct ply_element *vertex,
                            struct error *err)
{
    if (ply_column(vertex, "alpha_asg_0") >= 0 && ply_column(vertex, "f_dc_0") < 0)
        return unreadable(err, "this is a GS^3 scene, whose colours need its neural networks");
    if (ply_column(vertex, "f_anchor_feat_0") >= 0)
        return unreadable(err, "this is a Scaffold-GS anchor file, whose splats need its neural "
                               "networks; have the trainer export plain splats");
    /* Each splat lasts for a while only, so all of them together are a smear. */
    if (ply_column(vertex, "trbf_center") >= 0 || ply_column(vertex, "t_scale") >= 0 ||
        ply_column(vertex, "scale_t") >= 0)
        return unreadable(err, "this is an animated PLY, whose splats belong to different times; "
                               "have the trainer export one frame");
    if (ply_column(vertex, "scale_0") >= 0 || ply_column(vertex, "rot_0") >= 0 ||
        (ply_column(vertex, "scale") >= 0 && ply_column(vertex, "opacity") >= 0))
        return true;
    const struct ply_element *faces = ply_element(ply, "face");
    if (faces && faces->count > 0)
        return refuse_mesh(err);
    return refuse_point_cloud(err);
}

/* Some scripts save scales and opacities as a renderer takes them. Read as logarithms and logits,
 * every splat of such a file would be over 1 across and between 50% and 73% opaque, which no
 * training gives. A few splats might be so by design, and so might copies of one large splat. */
static bool find_activation(struct layout *layout, const struct ply_survey *survey,
                            struct splat_header *header, struct error *err)
{
    const uint32_t crowd = 16;
    const float small_scale = 0.25F;
    float typical = ply_survey_median(survey, layout->scale[0]);
    bool activated = header->count >= crowd && typical > 0 && layout->opacity_unit == 0;
    for (int i = 0; i < 3 && activated && layout->scale[i] >= 0; i++)
        if (!ply_survey_is_within(survey, layout->scale[i], 0, INFINITY, &activated, err))
            return false;
    if (activated && !ply_survey_is_within(survey, layout->opacity, 0, 1, &activated, err))
        return false;
    bool copies = false;
    if (activated && typical > small_scale &&
        !ply_survey_is_constant(survey, layout->opacity, &copies, err))
        return false;
    if (activated && !copies && ply_survey_median(survey, layout->opacity) > 0) {
        layout->linear_scales = true;
        layout->opacity_unit = 1;
        header->notices |= notice_bit(NOTICE_ALREADY_ACTIVATED);
    }
    return true;
}

/* Converters give flat scenes a third deviation of 1e-6 or less, the same for every splat. */
static bool find_surfels(const struct layout *layout, const struct ply_survey *survey,
                         struct splat_header *header, struct error *err)
{
    header->surfels |= layout->scale[2] < 0;
    if (header->surfels)
        return true;
    float thickness = deviation(layout, ply_survey_median(survey, layout->scale[2]));
    float width = deviation(layout, fminf(ply_survey_median(survey, layout->scale[0]),
                                          ply_survey_median(survey, layout->scale[1])));
    if (!(thickness < 2e-6F && thickness < 0.01F * width))
        return true;
    return ply_survey_is_constant(survey, layout->scale[2], &header->surfels, err);
}

/* Moves the origin into a scene that lies so far out that narrowing to floats would blur it. */
static void find_origin(struct layout *layout, const struct ply_survey *survey,
                        struct splat_header *header)
{
    const float far_in_deviations = 4096;
    float size = deviation(layout, fmaxf(ply_survey_median(survey, layout->scale[0]),
                                         ply_survey_median(survey, layout->scale[1])));
    for (int i = 0; i < 3; i++) {
        int column = layout->position[i];
        bool narrowed = layout->rows.encoding == PLY_ASCII ||
                        layout->rows.element->properties[column].type != PLY_F32;
        float middle = narrowed ? ply_survey_median(survey, column) : 0;
        if (isfinite(middle) && fabsf(middle) > far_in_deviations * size)
            header->origin[i] = layout->rows.shifts[column] = middle;
    }
}

/* Settles what only the values can tell. */
static bool survey_rows(struct layout *layout, const struct ply_header *ply,
                        struct splat_header *header, struct error *err)
{
    struct ply_survey survey;
    bool done = ply_survey_open(&survey, &layout->rows, err) &&
                find_activation(layout, &survey, header, err) &&
                find_surfels(layout, &survey, header, err) &&
                ply_material_find(&layout->material, ply, &survey, header, err) &&
                (layout->material.dialect || layout->material.is_untrained ||
                 ply_plain_material_find(&layout->plain_material, ply, &survey, header, err));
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
                survey_rows(&layout, ply, header, err) &&
                ply_camera_read(&input->source, ply, header, err) &&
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
