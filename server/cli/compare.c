#include <math.h>
#include <stdio.h>

#include "renderer/image/compare.h"
#include "renderer/image/picture_read.h"
#include "renderer/image/ssim.h"
#include "renderer/params/param_value.h"
#include "server/cli/commands.h"
#include "server/cli/output.h"

static bool check_diff_path(const struct options *options, struct error *err)
{
    if (image_format_of_path(options->diff) != FORMAT_PNG)
        return error_set(err, ERROR_INVALID, "--diff writes a PNG: end its name in .png");
    return output_check(options->diff, options->operands, options->operand_count, err);
}

static bool write_diff(const char *path, struct image *picture, struct error *err)
{
    struct frame_params params = {
        .format = FORMAT_PNG, .bits = 8, .compression = COMPRESSION_SMALL};
    struct image_file file = {0};
    bool ok = image_encode(picture, &params, NULL, &file, err) && output_write(path, &file, err);
    image_file_free(&file);
    return ok;
}

static void print_difference(const struct image_difference *difference, double ssim,
                             const struct image *image)
{
    printf("PSNR %.2f dB, largest difference %.4g", difference->psnr, difference->largest);
    if (difference->differing_pixels)
        printf(" at %u,%u; %llu of %llu pixels differ", difference->largest_x,
               difference->largest_y, (unsigned long long)difference->differing_pixels,
               (unsigned long long)image->width * image->height);
    if (!isnan(ssim))
        printf("; SSIM %.4f", ssim);
    putchar('\n');
    fflush(stdout);
}

static bool compare(const struct options *options, const struct image *a, const struct image *b,
                    struct error *err)
{
    struct image_difference difference;
    struct image picture = {0};
    if (!image_compare(a, b, &difference, options->diff ? &picture : NULL, err)) {
        /* Unequal sizes are a finding about the pictures, not wrong usage. */
        err->kind = ERROR_UNREADABLE;
        return false;
    }
    double ssim;
    if (!image_ssim(a, b, &ssim, err)) {
        image_free(&picture);
        return false;
    }
    print_difference(&difference, ssim, a);
    if (options->diff && !write_diff(options->diff, &picture, err))
        return false;
    if (difference.psnr < options->min_psnr)
        return error_set(err, ERROR_UNREADABLE, "%s is below the minimum of %g dB from %s",
                         options->operands[1], options->min_psnr, options->operands[0]);
    return true;
}

static bool read_picture(const struct options *options, int operand, struct image *image,
                         struct error *err)
{
    static const struct param row = {.name = "--background", .kind = KIND_COLOR};
    const char *text = options->background;
    struct srgb8 color;
    if ((text && !param_read_text(&row, text, strlen(text), &color, err)) ||
        !picture_read(options->operands[operand], image, err))
        return false;
    if (text)
        image_lay_over(image, color.rgb);
    return true;
}

bool command_compare(const struct options *options, struct error *err)
{
    struct image a = {0}, b = {0};
    bool ok = (!options->diff || check_diff_path(options, err)) &&
              read_picture(options, 0, &a, err) && read_picture(options, 1, &b, err) &&
              compare(options, &a, &b, err);
    image_free(&a);
    image_free(&b);
    return ok;
}
