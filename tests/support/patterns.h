/* Made-up pictures that stress an encoder, and ways to judge what it wrote. */
#pragma once

#include "renderer/image/encode.h"

enum pattern {
    PATTERN_FLAT,
    PATTERN_NOISE,
    PATTERN_BALL, /* smooth shading on a flat ground */
    /* The rest are defined by what is left of them after the Paeth filter. */
    PATTERN_RUNS,      /* one byte in runs of every length */
    PATTERN_SKEWED,    /* each value half as common as the one before */
    PATTERN_RARE_SPAN, /* skewed, with the rarest values side by side */
    PATTERN_COUNT,
};

/* An IMAGE_RGBA8. With three channels the fourth byte is noise, which must not matter. */
struct image pattern_image(enum pattern pattern, uint32_t width, uint32_t height, unsigned channels,
                           unsigned seed);

/* Encodes a copy of the image. */
struct image_file encode_copy(const struct image *image, const struct frame_params *params,
                              const char *query);

/* Asserts that libpng reads the file as exactly these pixels. */
void assert_png_holds(const struct image_file *file, const struct image *image);

/* Runs a shell command on the file, which it finds as "file", and returns whether it succeeded. */
bool command_accepts(const char *command, const struct image_file *file);
