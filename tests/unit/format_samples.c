/* Files from other people's tools, against values from an independent decoder. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "tests/support/fixture.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_reading.h"

TestSuite(samples, .timeout = 120);

static const char *file_name;

/* The expected values have seven digits. */
static void expect_number(const char *what, double actual, const json_t *expected)
{
    cr_assert(json_is_number(expected), "%s has no %s", file_name, what);
    double value = json_number_value(expected);
    cr_expect(fabs(actual - value) <= 2e-6 * (1 + fabs(value)), "%s: %s is %.8g, not %.8g",
              file_name, what, actual, value);
}

static void expect_component(const json_t *object, const char *key, int index, double actual)
{
    expect_number(key, actual, json_array_get(json_object_get(object, key), index));
}

static void expect_first(const struct splat *splat, const json_t *first)
{
    struct splat shape = {0};
    for (int i = 0; i < 4; i++)
        shape.rotation[i] =
            json_number_value(json_array_get(json_object_get(first, "quat_wxyz"), i));
    double rotations[2][3][3];
    splat_rotation_matrix(splat, rotations[0]);
    splat_rotation_matrix(&shape, rotations[1]);
    expect_number("opacity", splat->opacity, json_object_get(first, "opacity"));
    const json_t *harmonics = json_object_get(first, "sh_rest_first3_rgb");
    for (int c = 0; c < 3; c++) {
        expect_component(first, "position", c, splat->position[c]);
        expect_component(first, "f_dc", c, splat->dc[c]);
        double scale = json_number_value(json_array_get(json_object_get(first, "scale"), c));
        cr_expect_float_eq(splat->scale[c] / scale, 1, 5e-6, "%s: scale", file_name);
        for (int k = 0; k < 3; k++)
            cr_expect_float_eq(rotations[0][c][k], rotations[1][c][k], 1e-5, "%s: rotation",
                               file_name);
        for (size_t k = 0; k < json_array_size(harmonics); k++)
            expect_number("a harmonic", splat->sh[k][c],
                          json_array_get(json_array_get(harmonics, k), c));
    }
}

static void expect_statistics(const struct reading *reading, const json_t *expected)
{
    double count = reading->header.count;
    unsigned rest = sh_rest_count(reading->header.sh_degree);
    double opacity = 0;
    double harmonics = 0;
    for (int c = 0; c < 3; c++) {
        double low = INFINITY;
        double high = -INFINITY;
        double position = 0;
        double color = 0;
        for (const struct splat *splat = reading->splats;
             splat < reading->splats + reading->header.count; splat++) {
            double value = splat->position[c] + reading->header.origin[c];
            low = fmin(low, value);
            high = fmax(high, value);
            position += value / count;
            color += (0.5 + SH_C0 * splat->dc[c]) / count;
            opacity += splat->opacity / (3 * count);
            for (unsigned k = 0; k < rest; k++)
                harmonics += fabsf(splat->sh[k][c]) / (3 * rest * count);
        }
        expect_component(expected, "bounds_min", c, low);
        expect_component(expected, "bounds_max", c, high);
        expect_component(expected, "mean_position", c, position);
        expect_component(expected, "mean_dc_rgb", c, color);
    }
    expect_number("mean opacity", opacity, json_object_get(expected, "mean_opacity"));
    expect_number("mean harmonic", harmonics, json_object_get(expected, "mean_abs_sh_rest"));
}

/* Its node is a quarter turn about -x, and the expected values are from before that. */
static void undo_cesium_node(struct splat *splat)
{
    const float *p = splat->position;
    const float *q = splat->rotation;
    const float position[3] = {p[0], -p[2], p[1]};
    const float rotation[4] = {q[0] - q[1], q[0] + q[1], q[2] - q[3], q[2] + q[3]};
    memcpy(splat->position, position, sizeof position);
    memcpy(splat->rotation, rotation, sizeof rotation);
}

static void expect_file(const char *path, const json_t *expected)
{
    struct reading reading = read_path(path);
    if (json_object_get(expected, "expect")) {
        cr_expect(!reading.ok && strstr(reading.err.message, "plain point cloud"), "%s", path);
        return;
    }
    cr_assert(reading.ok, "%s: %s", path, reading.err.message);
    if (strstr(path, "cesium"))
        undo_cesium_node(reading.splats);
    expect_number("count", reading.header.count, json_object_get(expected, "count"));
    expect_number("degree", reading.header.sh_degree, json_object_get(expected, "sh_degree"));
    expect_statistics(&reading, expected);
    expect_first(reading.splats, json_object_get(expected, "first"));
    reading_free(&reading);
}

static void expect_folder(const char *folder)
{
    json_t *root = json_load_file(scratch_text("%s/expected.json", folder), 0, NULL);
    json_t *files = json_object_get(root, "files");
    cr_assert_gt(json_object_size(files), 10);
    for (void *entry = json_object_iter(files); entry;
         entry = json_object_iter_next(files, entry)) {
        file_name = json_object_iter_key(entry);
        expect_file(scratch_text("%s/%s", folder, file_name), json_object_iter_value(entry));
    }
    json_decref(root);
}

Test(samples, files_of_many_tools_give_their_values)
{
    expect_folder(fixture_shared("data/splats"));
}

Test(samples, one_scene_in_every_format_gives_its_values)
{
    expect_folder(fixture_shared("data/same-scene"));
}
