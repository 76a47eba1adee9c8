/* One renderer for a test, in process, on $RELIGHTD_DEVICE or else the best device:
 *
 *     TestSuite(name, .init = rig_open, .fini = rig_close, .timeout = 300);
 *
 * Every function asserts, and all that they return lasts until rig_close(). */
#pragma once

#include "renderer/camera/camera_set.h"
#include "renderer/renderer.h"
#include "tests/support/cloud.h"

struct rig_scene {
    struct scene_info info;
    struct gpu_scene *gpu;
    const struct camera_set *cameras; /* the test may set these three */
    const struct gpu_env *env;
    const struct rig_scene *others; /* an object's `scene` is an index into them */
};

void rig_open(void);
void rig_open_within(uint64_t memory_budget);
void rig_close(void);
struct renderer *rig_renderer(void);

struct rig_scene rig_builtin(enum scene_kind kind);
struct rig_scene rig_upload(const struct cloud *cloud);
struct rig_scene rig_load(const char *path);
const struct camera_set *rig_cameras(const char *path);
/* Takes over the map. */
const struct gpu_env *rig_env(struct env_map *map);
const struct gpu_env *rig_builtin_env(const char *name);

/* Queries are as in a URL, and are printf formats. */
struct frame rig_frame(const struct rig_scene *scene, const char *query, ...) PRINTF_LIKE(2);
/* IMAGE_RGBA8; IMAGE_RGBA16 with bits=16; IMAGE_FLOAT with format=npy. Safe from any thread. */
struct image rig_draw(const struct rig_scene *scene, const char *query, ...) PRINTF_LIKE(2);

/* Expects that the renderer draws `scene` at least this close to what the reference makes of
 * `cloud`, the same scene at full precision. Both draw it with no shadows. */
void rig_expect_reference(const struct rig_scene *scene, const struct cloud *cloud,
                          double least_psnr, const char *query);
