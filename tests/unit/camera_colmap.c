#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "tests/support/random.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_files.h"

#define PINHOLE "1 PINHOLE 64 48 60 61 32 24\n"
/* At (0, -5, 0), looking along +Y, with +Z up. */
#define POSE " 0.70710678118654757 0.70710678118654757 0 0 0 0 5 "

static struct camera_set *set;
static struct error err;

static void drop_set(void)
{
    camera_set_destroy(set);
    set = NULL;
}

TestSuite(colmap, .fini = drop_set, .timeout = 60);

static bool try_read(struct bytes cameras, struct bytes images)
{
    drop_set();
    int cameras_fd = open(scratch_write("cameras", cameras.data, cameras.size), O_RDONLY);
    int images_fd = open(scratch_write("images", images.data, images.size), O_RDONLY);
    set = camera_set_read_colmap(cameras_fd, images_fd, (struct camera_text){0}, &err);
    cr_assert(close(cameras_fd) == 0 && close(images_fd) == 0);
    return set != NULL;
}

static bool try_text(const char *cameras, const char *images)
{
    return try_read((struct bytes){.data = (uint8_t *)cameras, .size = strlen(cameras)},
                    (struct bytes){.data = (uint8_t *)images, .size = strlen(images)});
}

Test(colmap, text_reads_alike_however_it_was_saved)
{
    static const char *const images[] = {
        "# Number of images: 9\n7" POSE "1 z.jpg\n1 2 -1\n3" POSE "1 a b.jpg\n\n",
        "\xef\xbb\xbf# list\r\n7" POSE "1 z.jpg\r\n\r\n3" POSE
        "1 a b.jpg \r\n1 2 3 4 5 6 7 8 9 1 2 3",
        "7" POSE "1 z.jpg\n  3\t" POSE "1 a b.jpg",
    };
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        cr_assert(try_text("# a comment\n" PINHOLE, images[i]), "%zu: %s", i, err.message);
        cr_assert_eq(set->count, 2);
        const struct camera *camera = set->cameras;
        cr_expect_str_eq(camera->name, "a b.jpg");
        expect_vector(camera->eye, 0, -5, 0);
        expect_vector(camera->axes[2], 0, 1, 0);
        expect_vector(set->survey.up, 0, 0, 1);
        expect_vector((double[]){camera->width, camera->fx, camera->fy}, 64, 60, 61);
    }
}

Test(colmap, each_model_gives_its_lens)
{
    static const struct {
        const char *line;
        double fy;
        struct lens lens;
    } cases[] = {
        {"SIMPLE_PINHOLE 64 48 60 30 20", 60, {.kind = LENS_PINHOLE}},
        {"SIMPLE_RADIAL 64 48 60 30 20 0", 60, {.kind = LENS_PINHOLE}},
        {"RADIAL 64 48 60 30 20 1 2", 60, {LENS_OPENCV, {1, 2}}},
        {"FULL_OPENCV 64 48 60 61 30 20 1 2 3 4 5 6 7 8",
         61,
         {LENS_OPENCV, {1, 2, 3, 4, 5, 6, 7, 8}}},
        {"OPENCV_FISHEYE 64 48 60 61 30 20 1 2 3 4", 61, {LENS_FISHEYE, {1, 2, 3, 4}}},
        {"SIMPLE_RADIAL_FISHEYE 64 48 60 30 20 1", 60, {LENS_FISHEYE, {1}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(try_text(scratch_text("1 %s\n", cases[i].line), "1" POSE "1 a\n\n"), "%s",
                  err.message);
        const struct camera *camera = set->cameras;
        expect_vector((double[]){camera->fy, camera->cx, camera->cy}, cases[i].fy, 30, 20);
        cr_expect_eq(camera->lens.kind, cases[i].lens.kind, "%s", cases[i].line);
        cr_expect_arr_eq(camera->lens.distortion, cases[i].lens.distortion,
                         sizeof camera->lens.distortion);
    }
}

Test(colmap, a_bad_image_costs_only_itself_and_a_bad_file_names_its_line)
{
    cr_assert(try_text(PINHOLE "2 FOV 64 48 60 60 32 24 0.9\n",
                       "1" POSE "1 a\n\n2" POSE "2 b\n\n3" POSE
                       "9 c\n\n4 nan 0 0 0 0 0 0 1 d\xff\n\n"),
              "%s", err.message);
    cr_expect_null(set->cameras[0].fault);
    cr_expect(strstr(set->cameras[1].fault, "FOV") && strstr(set->cameras[2].fault, "camera 9"));
    cr_expect(set->cameras[3].lost && strcmp(set->cameras[3].name, "d?") == 0);
    cr_expect(!try_text("\n1 PINHOLE 64 48 60\n", "1" POSE "1 a\n") &&
              strstr(err.message, "line 2"));
    cr_expect(!try_text(PINHOLE, "# Number of images: 2\n1" POSE "1 a\n1 2") &&
              strstr(err.message, "incomplete"));
}

static void put_number(struct bytes *file, bool binary, double value, size_t integer_size)
{
    uint64_t whole = integer_size ? (uint64_t)value : 0;
    if (!binary)
        put_text(file, "%.17g ", value);
    else if (integer_size)
        put_bytes(file, &whole, integer_size);
    else
        put_bytes(file, &value, sizeof value);
}

static void put_points(struct bytes *file, bool binary, int points)
{
    if (binary)
        put_number(file, true, points, 8);
    for (int k = 0; k < 3 * points; k++)
        put_number(file, binary, k, k % 3 == 2 ? 8 : 0);
}

enum { IMAGES = 5 };

/* Each image turns about Z by a random angle, and has intrinsics of its own. */
static void write_model(uint64_t seed, bool binary, int most_points, struct bytes files[2],
                        struct camera *expected)
{
    const int opencv = 4;
    for (int i = 0; i < 2 && binary; i++)
        put_number(&files[i], true, IMAGES, 8);
    for (int i = IMAGES - 1; i >= 0; i--) {
        double angle = random_between(&seed, -3, 3), c = cos(angle), s = sin(angle);
        double x = random_between(&seed, -9, 9), y = random_between(&seed, -9, 9);
        expected[i] = (struct camera){.eye = {x, y, 2}, .axes = {{c, -s, 0}}, .fx = 50 + i};
        put_number(&files[0], binary, 10 * i, 4);
        binary ? put_u32(&files[0], opencv) : put_text(&files[0], "OPENCV ");
        const double intrinsics[] = {64, 48, 50 + i, 50, 32, 24, 0.1, 0, 0, 0};
        for (size_t k = 0; k < COUNT_OF(intrinsics); k++)
            put_number(&files[0], binary, intrinsics[k], k < 2 ? 8 : 0);
        const double image[] = {
            i, cos(angle / 2), 0, 0, sin(angle / 2), s * y - c * x, -s * x - c * y, -2, 10 * i};
        for (size_t k = 0; k < COUNT_OF(image); k++)
            put_number(&files[1], binary, image[k], k == 0 || k == 8 ? 4 : 0);
        put_text(&files[1], "%d.png", i);
        put_bytes(&files[1], binary ? "" : "\n", 1);
        put_points(&files[1], binary, random_below(&seed, most_points));
        for (int k = 0; k < 2 && !binary; k++)
            put_text(&files[k], "\n");
    }
}

Test(colmap, random_models_give_their_poses_in_both_encodings)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t digests[2];
        for (int binary = 0; binary < 2; binary++) {
            struct bytes files[2] = {0};
            struct camera expected[IMAGES];
            write_model(seed, binary, 6000, files, expected);
            cr_assert(try_read(files[0], files[1]), "%s", err.message);
            cr_assert_eq(set->count, IMAGES);
            for (int i = 0; i < IMAGES; i++) {
                const struct camera *camera = &set->cameras[i];
                expect_vector(camera->eye, expected[i].eye[0], expected[i].eye[1], 2);
                expect_vector(camera->axes[0], expected[i].axes[0][0], expected[i].axes[0][1], 0);
                cr_expect(camera->fx == expected[i].fx && camera->lens.distortion[0] == 0.1);
            }
            digests[binary] = camera_set_digest(set);
            set->cameras[0].eye[0]++;
            cr_expect_neq(camera_set_digest(set), digests[binary]);
            bytes_free(&files[0]);
            bytes_free(&files[1]);
        }
        cr_expect_eq(digests[0], digests[1]);
    }
}

Test(colmap, a_binary_file_cut_anywhere_is_incomplete)
{
    struct bytes files[2] = {0};
    struct camera expected[IMAGES];
    write_model(1, true, 3, files, expected);
    for (int i = 0; i < 2; i++) {
        struct bytes cut[2] = {files[0], files[1]};
        for (cut[i].size = 0; cut[i].size < files[i].size; cut[i].size += 3)
            cr_assert(!try_read(cut[0], cut[1]) && strstr(err.message, "incomplete"), "%zu: %s",
                      cut[i].size, err.message);
    }
    bytes_free(&files[0]);
    bytes_free(&files[1]);
}
