#include "renderer/scene/formats/gltf_primitive.h"

#include <stdio.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/decode.h"

#define EXTENSION "KHR_gaussian_splatting"

static const json_t *extension_of(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

static const json_t *spz_extension(const json_t *description)
{
    static const char *const names[] = {EXTENSION "_compression_spz_2",
                                        EXTENSION "_compression_spz",
                                        "KHR_spz_gaussian_splats_compression"};
    const json_t *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(names); i++) {
        found = extension_of(extension_of(description, EXTENSION), names[i]);
        found = found ? found : extension_of(description, names[i]);
    }
    return found;
}

/* Early drafts put an underscore where the extension's name now stands. */
static const json_t *attribute(const json_t *description, const char *name)
{
    static const char *const prefixes[] = {EXTENSION ":", "_", ""};
    const json_t *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(prefixes); i++) {
        char key[64];
        snprintf(key, sizeof key, "%s%s", prefixes[i], name);
        found = json_object_get(json_object_get(description, "attributes"), key);
    }
    return found;
}

bool gltf_primitive_is_splats(const json_t *description)
{
    return extension_of(description, EXTENSION) || spz_extension(description) ||
           (attribute(description, "SCALE") && attribute(description, "ROTATION"));
}

struct opening {
    struct gltf_primitive *primitive;
    struct gltf_buffers *buffers;
    const json_t *description;
};

/* `components` is 0 for a colour, which may have three or four. */
static bool open_attribute(const struct opening *opening, const char *name, unsigned components,
                           struct gltf_accessor *accessor, struct error *err)
{
    const json_t *index = attribute(opening->description, name);
    if (!index)
        return unreadable(err, "the glTF splats lack the attribute %s", name);
    if (!gltf_accessor_open(accessor, opening->buffers, index, err))
        return error_prefix(err, "the attribute %s", name);
    bool fits = components ? accessor->components == components : accessor->components >= 3;
    if (!fits || accessor->count != opening->primitive->position.count)
        return unreadable(err, "the attribute %s has the wrong type or count", name);
    return true;
}

static bool open_colors(const struct opening *opening, struct error *err)
{
    struct gltf_primitive *primitive = opening->primitive;
    bool has_dc = attribute(opening->description, "SH_DEGREE_0_COEF_0");
    bool has_opacity = attribute(opening->description, "OPACITY");
    bool uses_color = !(has_dc && has_opacity) && attribute(opening->description, "COLOR_0");
    if (uses_color &&
        !open_attribute(opening, "COLOR_0", has_opacity ? 0 : 4, &primitive->color, err))
        return false;
    primitive->color.normalized = true; /* some writers forget to say so */
    return ((uses_color && !has_dc) ||
            open_attribute(opening, "SH_DEGREE_0_COEF_0", 3, &primitive->dc, err)) &&
           ((uses_color && !has_opacity) ||
            open_attribute(opening, "OPACITY", 1, &primitive->opacity, err));
}

static bool open_harmonics(const struct opening *opening, struct error *err)
{
    struct gltf_accessor *accessor = opening->primitive->sh;
    for (unsigned band = 1; band <= SH_DEGREE_LIMIT; band++) {
        for (unsigned n = 0; n <= 2 * band; n++) {
            char name[40];
            snprintf(name, sizeof name, "SH_DEGREE_%u_COEF_%u", band, n);
            if (n == 0 && !attribute(opening->description, name))
                return true;
            if (!open_attribute(opening, name, 3, accessor++, err))
                return false;
        }
        opening->primitive->sh_degree = opening->primitive->stored_degree = band;
    }
    if (attribute(opening->description, "SH_DEGREE_4_COEF_0"))
        opening->primitive->stored_degree = STORED_DEGREE_LIMIT;
    return true;
}

/* Some drafts store logarithms, and only negative values give them away. Files are often sorted by
 * size, so both ends are sampled. */
static bool find_log_scales(struct gltf_primitive *primitive, struct error *err)
{
    enum { SAMPLES = 64 };
    float scales[2][SAMPLES * 3] = {0};
    uint32_t count = (uint32_t)min_u64(primitive->count, SAMPLES);
    struct bytes scratch = {0};
    struct gltf_window window = {.bytes = &scratch};
    bool done = true;
    for (size_t end = 0; done && end < 2; end++) {
        done = gltf_accessor_read(&primitive->scale, end * (primitive->count - count), count,
                                  scales[end], 3 * sizeof(float), &window, err);
        for (size_t i = 0; i < COUNT_OF(scales[end]); i++)
            primitive->log_scales |= scales[end][i] < 0;
    }
    bytes_free(&scratch);
    return done;
}

static bool open_spz(const struct opening *opening, const json_t *extension, struct error *err)
{
    struct gltf_primitive *primitive = opening->primitive;
    struct source view;
    uint64_t stride = 0;
    if (!gltf_view(opening->buffers, json_object_get(extension, "bufferView"), &view, &stride,
                   err) ||
        !spz_open(&primitive->spz, &view, err))
        return false;
    primitive->is_spz = true;
    primitive->count = primitive->spz.count;
    primitive->stored_degree = primitive->spz.degree;
    primitive->sh_degree = drawn_degree(primitive->spz.degree);
    return true;
}

/* Another extension may add a kernel or a colour space. Unless the file requires that extension, it
 * is meant to be drawn without it. */
static bool read_properties(const struct opening *opening, struct error *err)
{
    const json_t *extension = extension_of(opening->description, EXTENSION);
    const json_t *kernel = json_object_get(extension, "kernel");
    const json_t *space = json_object_get(extension, "colorSpace");
    struct gltf_primitive *primitive = opening->primitive;
    primitive->linear_color = document_string_is(space, "lin_rec709_display");
    if (kernel && !document_string_is(kernel, "ellipse"))
        primitive->notices |= notice_bit(NOTICE_UNKNOWN_KERNEL);
    if (space && !primitive->linear_color && !document_string_is(space, "srgb_rec709_display"))
        primitive->notices |= notice_bit(NOTICE_UNKNOWN_COLOR_SPACE);
    const json_t *required = json_object_get(opening->buffers->root, "extensionsRequired");
    for (size_t i = 0; primitive->notices && i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        const json_t *used = name ? extension_of(extension, name) : NULL;
        if (used && used != spz_extension(opening->description))
            return unreadable(
                err,
                "the glTF requires the extension %.100s for its splats' kernel or colour space",
                name);
    }
    return true;
}

bool gltf_primitive_open(struct gltf_primitive *primitive, struct gltf_buffers *buffers,
                         const json_t *description, struct error *err)
{
    const struct opening opening = {primitive, buffers, description};
    if (!read_properties(&opening, err))
        return false;
    if (spz_extension(description))
        return open_spz(&opening, spz_extension(description), err);
    if (!open_attribute(&opening, "POSITION", 3, &primitive->position, err))
        return false;
    primitive->count = primitive->position.count;
    return open_attribute(&opening, "ROTATION", 4, &primitive->rotation, err) &&
           open_attribute(&opening, "SCALE", 3, &primitive->scale, err) &&
           open_colors(&opening, err) && open_harmonics(&opening, err) &&
           find_log_scales(primitive, err);
}

static bool decode_color(const struct gltf_primitive *primitive, uint32_t first, uint32_t count,
                         struct splat *splats, struct gltf_window *window, struct error *err)
{
    float colors[BATCH_SPLATS][4] = {0};
    if (!gltf_accessor_read(&primitive->color, first, count, (float *)colors, sizeof *colors,
                            window, err))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        for (int c = 0; c < 3; c++)
            splats[i].dc[c] = dc_of_color(colors[i][c]);
        splats[i].opacity = colors[i][3];
    }
    return true;
}

static void finish(const struct gltf_primitive *primitive, struct splat *splat)
{
    const float *xyzw = splat->rotation;
    const float wxyz[4] = {xyzw[3], xyzw[0], xyzw[1], xyzw[2]};
    memcpy(splat->rotation, wxyz, sizeof wxyz);
    splat->opacity = at_most_one(splat->opacity);
    for (int i = 0; primitive->log_scales && i < 3; i++)
        splat->scale[i] = expf(splat->scale[i]);
}

/* Attributes may lie apart, and only rotations and unrounded scales cannot be zeros. */
static bool check_written(const struct gltf_primitive *primitive, const struct splat *splats,
                          uint32_t count, struct error *err)
{
    const struct gltf_accessor *rotation = &primitive->rotation;
    bool has_float_scales = primitive->scale.component_size == sizeof(float);
    if (!gltf_may_be_unfilled(&rotation->view))
        return true;
    uint64_t rotations = 0, scales = 0; /* bytes of zeros in a row */
    for (uint32_t i = 0; i < count && max_u64(rotations, scales) < HOLE_SIZE; i++) {
        const float *q = splats[i].rotation, *s = splats[i].scale;
        rotations =
            q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0 ? rotations + rotation->stride : 0;
        scales = has_float_scales && s[0] == 0 && s[1] == 0 && s[2] == 0
                     ? scales + sizeof splats->scale
                     : 0;
    }
    return max_u64(rotations, scales) < HOLE_SIZE || unwritten(err);
}

bool gltf_primitive_decode(const struct gltf_primitive *primitive, uint32_t first, uint32_t count,
                           struct splat *splats, struct bytes *scratch, struct error *err)
{
    if (primitive->is_spz) {
        spz_decode(&primitive->spz, first, count, splats);
        return true;
    }
    struct gltf_window window = {.bytes = scratch};
    if (primitive->color.components && !decode_color(primitive, first, count, splats, &window, err))
        return false;
    struct {
        const struct gltf_accessor *accessor;
        float *out;
    } fields[5 + SH_REST_LIMIT] = {{&primitive->position, splats->position},
                                   {&primitive->rotation, splats->rotation},
                                   {&primitive->scale, splats->scale},
                                   {&primitive->opacity, &splats->opacity},
                                   {&primitive->dc, splats->dc}};
    for (size_t k = 0; k < SH_REST_LIMIT; k++) {
        fields[5 + k].accessor = &primitive->sh[k];
        fields[5 + k].out = splats->sh[k];
    }
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].accessor->components &&
            !gltf_accessor_read(fields[i].accessor, first, count, fields[i].out, sizeof *splats,
                                &window, err))
            return false;
    for (uint32_t i = 0; i < count; i++)
        finish(primitive, &splats[i]);
    return check_written(primitive, splats, count, err);
}
