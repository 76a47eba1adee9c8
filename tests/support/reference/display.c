#include "tests/support/reference/display.h"

#include <criterion/criterion.h>

#include "tests/support/fixture.h"
#include "tests/support/reference/shading.h"

static const double slate[3] = {0.006, 0.008, 0.014};

static double to_display(double value, const struct frame_params *params)
{
    if (params->mode <= MODE_SPECULAR && params->tonemap == TONEMAP_REINHARD)
        value /= 1 + value;
    return reference_encode_srgb(fmin(value, 1));
}

static double display_channel(double value, double coverage, int channel,
                              const struct frame_params *params)
{
    if (params->mode <= MODE_SPECULAR)
        value *= exp2(params->exposure);
    if (params->background.kind == BACKGROUND_SLATE)
        return to_display(value + (1 - coverage) * slate[channel], params);
    double straight = coverage > 0 ? value / coverage : 0;
    if (params->mode != MODE_CAPTURED)
        straight = to_display(straight, params);
    if (params->background.kind == BACKGROUND_TRANSPARENT)
        return straight;
    return straight * coverage + (1 - coverage) * params->background.color.rgb[channel] / 255;
}

static void write_levels(struct reference_pixel pixel, const struct frame_params *params,
                         uint8_t out[4])
{
    double color[3];
    v3_store(color, pixel.color);
    for (int i = 0; i < 3; i++)
        out[i] =
            (uint8_t)lround(255 * fmin(display_channel(color[i], pixel.coverage, i, params), 1));
    bool is_transparent = params->background.kind == BACKGROUND_TRANSPARENT;
    out[3] = is_transparent ? (uint8_t)lround(255 * pixel.coverage) : 255;
}

static void write_floats(struct reference_pixel pixel, int mode, float *out)
{
    double straight[3];
    v3_store(straight, v3_scale(pixel.color, pixel.coverage > 0 ? 1 / pixel.coverage : 0));
    if (mode > MODE_CAPTURED) {
        out[0] = (float)(mode == MODE_ALPHA ? pixel.coverage : straight[0]);
        return;
    }
    for (int i = 0; i < 3; i++) {
        double value = mode == MODE_CAPTURED ? reference_decode_srgb(straight[i]) : straight[i];
        out[i] = (float)((mode == MODE_NORMALS ? 2 * value - 1 : value) * pixel.coverage);
    }
    out[3] = (float)pixel.coverage;
}

struct image reference_display(const struct reference_pixel *pixels,
                               const struct frame_params *params)
{
    bool is_float = params->format == FORMAT_NPY || params->format == FORMAT_EXR;
    cr_assert(is_float || params->mode <= MODE_CAPTURED, "the reference has this mode in floats");
    struct image image = {.kind = is_float ? IMAGE_FLOAT : IMAGE_RGBA8,
                          .width = (uint32_t)params->width,
                          .height = (uint32_t)params->height,
                          .channels = params->background.kind == BACKGROUND_TRANSPARENT ? 4 : 3};
    if (is_float)
        image.channels = params->mode > MODE_CAPTURED ? 1 : 4;
    size_t count = (size_t)image.width * image.height;
    image.data.size = count * (is_float ? image.channels * sizeof(float) : 4);
    image.data.data = fixture_alloc(image.data.size);
    for (size_t i = 0; i < count; i++) {
        if (is_float)
            write_floats(pixels[i], params->mode, (float *)image.data.data + i * image.channels);
        else
            write_levels(pixels[i], params, image.data.data + i * 4);
    }
    return image;
}
