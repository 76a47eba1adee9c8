#include "tests/support/maps.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "renderer/env/texels.h"

struct env_map *map_read(const char *path, bool uploaded, struct error *err)
{
    int fd = open(path, O_RDONLY);
    cr_assert_geq(fd, 0, "%s", path);
    struct env_map *map = env_map_read(fd, uploaded, err);
    close(fd);
    return map;
}

void map_expect_texels(const char *path, uint32_t width, const uint32_t *texels, size_t count)
{
    struct error err = {0};
    struct env_map *map = map_read(path, false, &err);
    cr_assert_not_null(map, "%s", err.message);
    cr_assert_eq(map->width, width);
    cr_assert_eq(map->height, count / width);
    cr_expect_arr_eq(map->texels, texels, count * sizeof *texels);
    env_map_destroy(map);
}

void map_expect_refusal(const char *path, bool uploaded, const char *words)
{
    struct error err = {0};
    cr_assert_null(map_read(path, uploaded, &err), "expected \"%s\"", words);
    cr_expect_eq(err.kind, ERROR_UNREADABLE);
    cr_expect_not_null(strstr(err.message, words), "\"%s\" lacks \"%s\"", err.message, words);
}

void map_expect_converted(uint32_t texel, const double matrix[3][3], const float stored[3])
{
    float found[3];
    rgbe_decode(texel, found);
    double step = fmaxf(fmaxf(found[0], found[1]), found[2]) / 250;
    for (int i = 0; i < 3; i++) {
        const double *row = matrix[i];
        double expected = row[0] * stored[0] + row[1] * stored[1] + row[2] * stored[2];
        cr_assert_float_eq(found[i], fmax(expected, 0), step, "%g is not %g", found[i], expected);
    }
}
