#include "renderer/image/ssim.h"

#include <math.h>
#include <stdlib.h>

#include "renderer/image/pixel.h"

#define SIGMA 1.5
#define LUMINANCE_FLOOR (0.01 * 0.01)
#define CONTRAST_FLOOR (0.03 * 0.03)

/* Only the sum of the two variances is needed. */
struct moments {
    double a, b, squares, product;
};

static void make_weights(double weights[SSIM_WINDOW])
{
    double sum = 0;
    for (int i = 0; i < SSIM_WINDOW; i++) {
        double offset = i - (SSIM_WINDOW - 1) / 2.0;
        weights[i] = exp(-offset * offset / (2 * SIGMA * SIGMA));
        sum += weights[i];
    }
    for (int i = 0; i < SSIM_WINDOW; i++)
        weights[i] /= sum;
}

static void load_row(const struct image *a, const struct image *b, size_t y, struct moments *row)
{
    for (size_t index = y * a->width; index < (y + 1) * a->width; index++) {
        struct pixel from_a = image_pixel(a, index), from_b = image_pixel(b, index);
        for (int i = 0; i < 3; i++) {
            double p = (double)from_a.samples[i] / PIXEL_FULL;
            double q = (double)from_b.samples[i] / PIXEL_FULL;
            *row++ = (struct moments){p, q, p * p + q * q, p * q};
        }
    }
}

static void add_weighted(struct moments *sum, const struct moments *term, double weight)
{
    sum->a += weight * term->a;
    sum->b += weight * term->b;
    sum->squares += weight * term->squares;
    sum->product += weight * term->product;
}

static double similarity(struct moments window)
{
    double product = window.a * window.b, squares = window.a * window.a + window.b * window.b;
    return (2 * product + LUMINANCE_FLOOR) * (2 * (window.product - product) + CONTRAST_FLOOR) /
           ((squares + LUMINANCE_FLOOR) * (window.squares - squares + CONTRAST_FLOOR));
}

/* In place, from the left: each sum replaces the first of its terms. */
static void blur_row(struct moments *row, size_t length, const double weights[SSIM_WINDOW])
{
    for (size_t x = 0; x < length; x++) {
        struct moments sum = {0};
        for (size_t i = 0; i < SSIM_WINDOW; i++)
            add_weighted(&sum, &row[x + 3 * i], weights[i]);
        row[x] = sum;
    }
}

bool image_ssim(const struct image *a, const struct image *b, double *ssim, struct error *err)
{
    *ssim = NAN;
    if (a->width < SSIM_WINDOW || a->height < SSIM_WINDOW)
        return true;
    size_t stride = 3 * (size_t)a->width, length = 3 * (size_t)(a->width - SSIM_WINDOW + 1);
    struct moments *ring = calloc(SSIM_WINDOW * stride, sizeof *ring);
    if (!ring)
        return error_out_of_memory(err);
    double weights[SSIM_WINDOW], sum = 0;
    make_weights(weights);
    for (size_t y = 0; y < a->height; y++) {
        struct moments *row = ring + y % SSIM_WINDOW * stride;
        load_row(a, b, y, row);
        blur_row(row, length, weights);
        if (y + 1 < SSIM_WINDOW)
            continue;
        const struct moments *rows[SSIM_WINDOW];
        for (size_t i = 0; i < SSIM_WINDOW; i++)
            rows[i] = ring + (y + 1 + i) % SSIM_WINDOW * stride;
        for (size_t x = 0; x < length; x++) {
            struct moments window = {0};
            for (size_t i = 0; i < SSIM_WINDOW; i++)
                add_weighted(&window, &rows[i][x], weights[i]);
            sum += similarity(window);
        }
    }
    free(ring);
    *ssim = sum / (double)length / (a->height - SSIM_WINDOW + 1);
    return true;
}
