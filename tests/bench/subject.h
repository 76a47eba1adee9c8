/* One scene under test, with a daemon of its own, and the requests that show it. */
#pragma once

#include "renderer/base/geometry.h"
#include "tests/bench/process.h"
#include "tests/bench/tally.h"

/* The daemon also knows a scene from a file as copy1 to copyN, which load apart from it. */
enum { SUBJECT_COPIES = 3 };

struct view {
    char placement[32]; /* camera=3, or yaw=1.57 */
    double cx, cy;      /* as shares of the image */
};

struct subject {
    const struct bench *bench;
    const char *path; /* NULL for a built-in scene */
    const char *id;
    struct daemon daemon;
    /* Taken at the first frame. */
    double first_png_ms, host_peak_bytes, gpu_bytes;
    char device[128];
    long long splats;
    struct v3 base, up;
    double size, object_size; /* the diagonals of the subjects' boxes */
    bool has_cameras, is_capture;
    unsigned view_count;
    struct view views[VIEW_LIMIT];
};

/* Set `bench`, and `path` or `id`. Stop the daemon also after a failure. */
bool subject_start(struct subject *subject, struct size first_size, struct error *err);

bool subject_connect(const struct subject *subject, enum user user, struct client *client,
                     struct error *err);

/* Sets `device` and `gpu_bytes`. */
bool subject_read_metrics(struct subject *subject, struct client *client, struct error *err);

enum motion { MOVE_CAMERA, MOVE_LIGHT, MOVE_MAP, MOVE_OBJECT, MOVE_CROWD, MOVE_SPOT, MOVE_AREA };
enum { QUERY_SIZE = 16 * 1024 };

struct shot {
    const char *parameters;
    enum motion motion;
    struct size size; /* all zeros takes the benchmark's */
};

struct size shot_size(const struct shot *shot, const struct bench *bench);

/* All but the scene. Whatever moves takes a value that no other request of this process has had.
 * `object` names the scene that is placed. These two are thread safe. */
void subject_query(const struct subject *subject, const struct shot *shot, unsigned view,
                   const char *object, char query[QUERY_SIZE]);
bool subject_render(const struct subject *subject, const struct shot *shot, unsigned view,
                    struct client *client, struct error *err);
