/* Data that is worked out from a scene once, and kept. The first request to need it builds it, as a
 * job of its own, and the others wait for that. The job ends early only if all of them have gone.
 * Thread safe. */
#pragma once

#include "renderer/base/bytes.h"
#include "renderer/base/progress.h"
#include "renderer/gpu/job.h"
#include "renderer/resources/gpu_scene.h"
#include "renderer/resources/memory.h"

struct derived {
    uint64_t serial; /* from serial_next() */
    uint64_t size;   /* of its device memory */
    void *layout;    /* the builder's own struct: addresses, counts and the like */
};

/* What a builder works with. */
struct build {
    struct gpu_job job; /* begun; whatever the builder leaves recorded is run after it */
    const struct gpu_scene *scene;
    const void *key;
    const struct derived *const *earlier; /* by kind; NULL where the plan does not need it */
    void *layout;                         /* starts as zeros */
    struct progress *progress;
    struct bytes kept, scratch; /* of struct gpu_buffer * */
};

/* Device memory that lasts as long as the derived data. */
struct gpu_buffer *build_keep(struct build *build, uint64_t size, struct error *err);
/* The same for memory that exists already. It is freed even on failure. */
bool build_adopt(struct build *build, struct gpu_buffer *buffer, struct error *err);
/* Memory that lasts until the build ends, however it ends. */
struct gpu_buffer *build_scratch(struct build *build, enum gpu_memory memory, uint64_t size,
                                 struct error *err);
/* Frees scratch memory sooner. Nothing that uses it may be waiting to be submitted. */
void build_free(struct build *build, struct gpu_buffer *scratch);

struct derived_builder {
    const char *name;
    size_t layout_size;
    /* About the most device memory that building takes at once. */
    uint64_t (*memory)(const struct scene_info *info, const void *key);
    /* The same scene and key must give the same data, but for how it numbers its parts. */
    bool (*build)(struct build *build, struct error *err);
};

/* The part of a task, from 0 to 1, that one build does. Builders with one name share a task. */
struct task_part {
    double start, length;
};

struct derived_request {
    const struct derived_builder *builder;
    const struct gpu_scene *scene;
    const void *key; /* all that it depends on but the scene, with no unset byte */
    size_t key_size;
    uint64_t basis; /* the serial of earlier data whose numbering it shares, or 0 */
    const struct derived *const *earlier;
    const struct pacing *pacing; /* may be NULL */
    struct task_part part;
    bool time_passes;
    struct job_timing *timing;
};

struct derived_store;

struct derived_store *derived_store_create(struct gpu *gpu, struct memory_ledger *ledger,
                                           struct error *err);
void derived_store_destroy(struct derived_store *store);

/* Finds the data, waits for it or builds it. It stays until it is released. */
const struct derived *derived_acquire(struct derived_store *store,
                                      const struct derived_request *request, struct error *err);
/* The same if it is built already, and else NULL. */
const struct derived *derived_find(struct derived_store *store,
                                   const struct derived_request *request);
/* Does nothing to NULL. */
void derived_release(struct derived_store *store, const struct derived *derived);

/* The name of the scene's oldest build, and how far its task is from 0 to 1; or NULL. */
const char *derived_progress(struct derived_store *store, const struct gpu_scene *scene,
                             double *share);

/* Copies the layout of the scene's most recently used data of that builder, if it has any. */
bool derived_copy_layout(struct derived_store *store, const struct gpu_scene *scene,
                         const struct derived_builder *builder, void *layout);

/* Frees the least recently used that nobody holds, and returns whether there was one. With
 * `spares_only`, each scene keeps its latest of each kind. */
bool derived_evict(struct derived_store *store, bool spares_only);
void derived_drop_scene(struct derived_store *store, const struct gpu_scene *scene);
