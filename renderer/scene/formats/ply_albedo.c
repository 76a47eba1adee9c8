/* The trainer fits albedo times light to the photographs, either as they are or decoded from sRGB.
 * Its light is learned too, so brightness tells nothing. But shading leaves the ratios between
 * channels alone, and the decoding about squares them. */
#include "renderer/scene/formats/ply_albedo.h"

#include "renderer/base/geometry.h"
#include "renderer/base/srgb.h"
#include "renderer/scene/formats/decode.h"

enum { LEAST_SAMPLES = 50 };

/* Outside these, a captured colour is mostly noise or is clipped. */
static const float darkest = 0.1F, brightest = 0.95F;
static const float least_opacity = 0.3F;
static const double least_tint_variance = 0.05 * 0.05;

/* The logarithms of a colour's channels, less their mean. */
static struct v3 tint_of(const float rgb[3])
{
    struct v3 logs = {logf(rgb[0]), logf(rgb[1]), logf(rgb[2])};
    double mean = (logs.x + logs.y + logs.z) / 3;
    return v3_sub(logs, (struct v3){mean, mean, mean});
}

/* Sums for the covariance of some tint with the captured one. Taking off the means takes off the
 * light's own tint. */
struct sums {
    struct v3 tints;
    double products;
};

static void add_tint(struct sums *sums, const float rgb[3], const float captured[3])
{
    sums->tints = v3_add(sums->tints, tint_of(rgb));
    sums->products += v3_dot(tint_of(rgb), tint_of(captured));
}

static double covariance(struct sums sums, struct sums captured, double count)
{
    return sums.products / count - v3_dot(sums.tints, captured.tints) / (count * count);
}

bool ply_albedo_looks_linear(const struct ply_survey *survey, const int columns[3])
{
    const struct ply_element *vertex = survey->rows->element;
    int dc[3], opacity = ply_column(vertex, "opacity");
    struct error ignored;
    if (opacity < 0 || !ply_columns(vertex, "f_dc_0 f_dc_1 f_dc_2", dc, &ignored))
        return false;
    struct sums of_captured = {0}, of_decoded = {0}, of_albedo = {0};
    double count = 0;
    for (size_t i = 0; i < survey->batch.count; i++) {
        const float *row = survey->sample + i * vertex->property_count;
        float captured[3], decoded[3], reflected[3];
        bool is_usable = sigmoid(row[opacity]) > least_opacity;
        for (int c = 0; c < 3; c++) {
            captured[c] = 0.5F + SH_C0 * row[dc[c]];
            decoded[c] = srgb_decode(captured[c]);
            reflected[c] = sigmoid(row[columns[c]]) + DIELECTRIC_F0;
            is_usable &= captured[c] > darkest && captured[c] < brightest && !isnan(reflected[c]);
        }
        if (!is_usable)
            continue;
        add_tint(&of_captured, captured, captured);
        add_tint(&of_decoded, decoded, captured);
        add_tint(&of_albedo, reflected, captured);
        count++;
    }
    if (count < LEAST_SAMPLES)
        return false;
    /* Noise in the captured colours, and coloured shading, can only lower the albedo's. */
    double if_srgb = covariance(of_captured, of_captured, count);
    double if_linear = covariance(of_decoded, of_captured, count);
    return if_srgb > least_tint_variance &&
           covariance(of_albedo, of_captured, count) > sqrt(if_srgb * if_linear);
}
