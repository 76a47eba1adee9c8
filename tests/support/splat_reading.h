/* Reads scene files into plain arrays, and compares splats. */
#pragma once

#include "tests/support/splat_files.h"

struct reading {
    bool ok;
    bool began; /* whether the sink was asked for memory */
    struct error err;
    struct splat_header header;
    struct splat *splats;
};

/* Files that it names are looked for beside it. */
struct reading read_path(const char *path);
/* As a self-contained file of that name. */
struct reading read_bytes(const struct bytes *file, const char *name);
/* The first file of the set, with the others beside it. */
struct reading read_set(const struct file_set *set);
/* These free `file`, and what `reading` held. The second asserts that it is read. */
bool reading_try(struct reading *reading, struct bytes file, const char *name);
void reading_take(struct reading *reading, struct bytes file, const char *name);
void reading_free(struct reading *reading);

/* As read_path, but into a packed scene, which the caller owns. Asserts that it loads. */
struct scene *load_path(const char *path);

/* Asserts that the file is refused as unreadable, in words that hold `phrase`, before the sink has
 * taken memory. */
void assert_refused(const struct bytes *file, const char *name, const char *phrase);
void assert_set_refused(const struct file_set *set, const char *phrase);

/* Largest differences allowed. Shapes are compared as covariances, relative to their size. */
struct splat_tolerance {
    double position, shape, opacity, dc, sh;
};
#define FLOAT_TOLERANCE ((struct splat_tolerance){1e-6, 1e-5, 1e-6, 1e-6, 1e-6})

/* Asserts that the reading succeeded and holds these splats, its origin added. */
void assert_splats(const struct reading *reading, const struct splat *expected, uint32_t count,
                   unsigned sh_degree, struct splat_tolerance tolerance);

void splat_rotation_matrix(const struct splat *splat, double rows[3][3]);
void splat_covariance(const struct splat *splat, double rows[3][3]);
