#include "tests/support/splat_reading.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "renderer/scene/reader.h"
#include "renderer/scene/scene.h"

struct collector {
    struct reading reading;
    atomic_uint received;
};

static bool begin(void *context, const struct splat_header *header, struct error *err)
{
    struct reading *reading = &((struct collector *)context)->reading;
    cr_assert_not(reading->began);
    reading->began = true;
    reading->header = *header;
    reading->splats = calloc(header->count, sizeof *reading->splats);
    return reading->splats || error_out_of_memory(err);
}

static void put(void *context, uint32_t first, const struct splat *splats, uint32_t count)
{
    struct collector *collector = context;
    memcpy(collector->reading.splats + first, splats, count * sizeof *splats);
    atomic_fetch_add(&collector->received, count);
}

static struct reading read_and_close(const struct scene_file *file)
{
    struct collector collector = {0};
    struct reading *reading = &collector.reading;
    reading->ok =
        scene_read(file, &(struct splat_sink){.context = &collector, .begin = begin, .put = put},
                   &reading->err);
    cr_assert_eq(close(file->fd), 0, "the reader closed a descriptor that it had borrowed");
    if (reading->ok)
        cr_assert_eq(atomic_load(&collector.received), reading->header.count);
    return *reading;
}

static int open_beside(void *context, const char *name, struct error *err)
{
    const char *path = context;
    char sibling[8192];
    snprintf(sibling, sizeof sibling, "%.*s%s", (int)(strrchr(path, '/') + 1 - path), path, name);
    int fd = open(sibling, O_RDONLY);
    if (fd < 0)
        error_set_errno(err, "cannot open it");
    return fd;
}

static struct scene_file open_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    cr_assert_geq(fd, 0, "cannot open %s", path);
    return (struct scene_file){.fd = fd,
                               .name = strrchr(path, '/') + 1,
                               .open_sibling = open_beside,
                               .context = (void *)path};
}

struct reading read_path(const char *path)
{
    struct scene_file file = open_path(path);
    return read_and_close(&file);
}

struct scene *load_path(const char *path)
{
    struct scene_file file = open_path(path);
    struct error err;
    struct scene *scene = scene_load(&file, NULL, &err);
    cr_assert_not_null(scene, "%s: %s", path, err.message);
    close(file.fd);
    return scene;
}

static int open_in_memory(const struct bytes *file)
{
    int fd = memfd_create("scene", 0);
    cr_assert(fd >= 0 &&
              (file->size == 0 || write(fd, file->data, file->size) == (ssize_t)file->size));
    return fd;
}

struct reading read_bytes(const struct bytes *file, const char *name)
{
    return read_and_close(&(struct scene_file){.fd = open_in_memory(file), .name = name});
}

static int open_in_set(void *context, const char *name, struct error *err)
{
    const struct file_set *set = context;
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->files[i].name, name) == 0)
            return open_in_memory(&set->files[i].content);
    error_set(err, ERROR_NOT_FOUND, "there is no such file");
    return -1;
}

struct reading read_set(const struct file_set *set)
{
    return read_and_close(&(struct scene_file){.fd = open_in_memory(&set->files[0].content),
                                               .name = set->files[0].name,
                                               .open_sibling = open_in_set,
                                               .context = (void *)set});
}

bool reading_try(struct reading *reading, struct bytes file, const char *name)
{
    reading_free(reading);
    *reading = read_bytes(&file, name);
    bytes_free(&file);
    return reading->ok;
}

void reading_take(struct reading *reading, struct bytes file, const char *name)
{
    cr_assert(reading_try(reading, file, name), "%s", reading->err.message);
}

void reading_free(struct reading *reading)
{
    free(reading->splats);
    reading->splats = NULL;
}

static void assert_refusal(struct reading reading, const struct bytes *file, const char *name,
                           const char *phrase)
{
    cr_assert_not(reading.ok, "%s of %zu bytes was read; expected \"%s\"", name, file->size,
                  phrase);
    cr_assert(strstr(reading.err.message, phrase), "%s of %zu bytes: \"%s\" lacks \"%s\"", name,
              file->size, reading.err.message, phrase);
    cr_assert_eq(reading.err.kind, ERROR_UNREADABLE);
    cr_assert_not(reading.began, "%s: memory was taken before \"%s\"", name, phrase);
    reading_free(&reading);
}

void assert_refused(const struct bytes *file, const char *name, const char *phrase)
{
    assert_refusal(read_bytes(file, name), file, name, phrase);
}

void assert_set_refused(const struct file_set *set, const char *phrase)
{
    assert_refusal(read_set(set), &set->files[0].content, set->files[0].name, phrase);
}

void splat_rotation_matrix(const struct splat *splat, double rows[3][3])
{
    const float *q = splat->rotation;
    double length = hypotf(hypotf(q[0], q[1]), hypotf(q[2], q[3]));
    double w = q[0] / length;
    double x = q[1] / length;
    double y = q[2] / length;
    double z = q[3] / length;
    const double matrix[3][3] = {
        {1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
        {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
        {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}};
    memcpy(rows, matrix, sizeof matrix);
}

void splat_covariance(const struct splat *splat, double rows[3][3])
{
    double rotation[3][3];
    splat_rotation_matrix(splat, rotation);
    for (int i = 0; i < 9; i++) {
        rows[i / 3][i % 3] = 0;
        for (int k = 0; k < 3; k++)
            rows[i / 3][i % 3] +=
                rotation[i / 3][k] * rotation[i % 3][k] * splat->scale[k] * splat->scale[k];
    }
}

/* Criterion's own assertions are too slow for every value of every splat. */
static void check(const char *what, uint32_t index, double actual, double expected,
                  double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        cr_assert_fail("splat %u has %s %.9g, not %.9g within %g", index, what, actual, expected,
                       tolerance);
}

void assert_splats(const struct reading *reading, const struct splat *expected, uint32_t count,
                   unsigned sh_degree, struct splat_tolerance tolerance)
{
    cr_assert(reading->ok, "%s", reading->err.message);
    cr_assert_eq(reading->header.count, count);
    cr_assert_eq(reading->header.sh_degree, sh_degree);
    for (uint32_t i = 0; i < count; i++) {
        const struct splat *a = &reading->splats[i];
        const struct splat *b = &expected[i];
        double shapes[2][3][3];
        splat_covariance(a, shapes[0]);
        splat_covariance(b, shapes[1]);
        double size = shapes[1][0][0] + shapes[1][1][1] + shapes[1][2][2];
        check("opacity", i, a->opacity, b->opacity, tolerance.opacity);
        for (int c = 0; c < 3; c++) {
            check("position", i, a->position[c] + reading->header.origin[c], b->position[c],
                  tolerance.position);
            check("colour", i, a->dc[c], b->dc[c], tolerance.dc);
            for (int k = 0; k < 3; k++)
                check("covariance", i, shapes[0][c][k], shapes[1][c][k], tolerance.shape * size);
            for (unsigned k = 0; k < sh_rest_count(sh_degree); k++)
                check("a harmonic", i, a->sh[k][c], b->sh[k][c], tolerance.sh);
        }
    }
}
