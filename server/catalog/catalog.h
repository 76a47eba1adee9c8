/* The scenes and maps that a process serves: their ids, their files, and which of them are on the
 * GPU. Every function is thread safe. Those marked "blocks" wait for the file system, which may be
 * slow: keep them off the HTTP threads. Messages name files by id. */
#pragma once

#include <jansson.h>

#include "renderer/renderer.h"
#include "server/etag.h"
#include "server/schedule/object_scenes.h"
#include "server/text.h"

#define UPLOAD_LIMIT ((uint64_t)16 << 30)

struct catalog;
struct gate_usage;

enum catalog_kind { CATALOG_SCENE, CATALOG_ENV, CATALOG_KINDS };

/* The strings must outlive the catalogue. */
struct catalog_options {
    const char *const *paths; /* each PATH or NAME:PATH */
    size_t path_count;
    /* Scenes whose ids are their paths. They are not listed, and keep their own cameras. */
    const char *const *object_paths;
    size_t object_path_count;
    const char *cameras;    /* a camera file that becomes every scene's default set; or NULL */
    const char *data;       /* the folder for uploads, made if missing; NULL turns them off */
    uint64_t max_upload;    /* bytes in one upload; 0 means the limit of 16 GiB */
    uint64_t max_data;      /* bytes in all of them; 0 means no limit */
    uint64_t max_user_data; /* bytes in those of one user; 0 means a fair share */
    bool has_several_users;
    uint64_t load_memory;        /* host bytes of all loads together; 0 means half of the memory */
    bool leaves_room_for_frames; /* for a process that draws several scenes at once */
    /* Told of each load from disk, and once of each folder that cannot be searched, unless NULL.
     * `err` is NULL on success. */
    void (*on_load)(void *context, const char *id, double ms, const struct error *err);
    void *context;
};

/* Checks the PATHs and reads no scene. Two with one name are ERROR_INVALID. */
struct catalog *catalog_create(const struct catalog_options *options, struct error *err);
/* Until this is called, loads read their files and then wait; `info_only` ones do not wait. */
void catalog_attach(struct catalog *catalog, struct renderer *renderer);
/* Ends waiting and later requests with ERROR_BUSY. Holds stay valid. */
void catalog_stop(struct catalog *catalog);
/* Stops, and waits for loads to end. Release every hold first; destroy the renderer after. */
void catalog_destroy(struct catalog *catalog);

/* The strings are those of struct frame_params. NULL and "" both mean that none was given. */
struct catalog_query {
    const char *scene; /* none: the first scene given, else the ellipsoid */
    const char *env;
    /* Of a frame, or NULL. They choose the cameras, and the scene's view fills in what they leave
     * open. */
    struct frame_params *params;
    const struct frame_request *request; /* that has those, or NULL; its objects are held too */
    bool info_only; /* needs nothing on the GPU, and does not count as a use of the scene */
    struct gate_usage
        *usage; /* of loads by the user who asks, or NULL; it outlives the catalogue */
    /* Asked now and then during a wait, unless NULL. True ends it with ERROR_CANCELLED. */
    bool (*is_abandoned)(void *context);
    void *context;
};

/* What its frames need. It borrows the request. */
struct catalog_query catalog_query_of(struct frame_request *request);

/* One version of all that a frame needs. It stays valid, and on the GPU, until it is released,
 * whatever happens to the files. All zeros holds nothing. */
struct catalog_hold {
    const char *scene_id;
    const char *scene_version;      /* from the content of the scene, its cameras and its view */
    const struct etag *upload_etag; /* of the stored file; empty if it is no upload */
    const struct scene_info *info;
    const struct camera_set *cameras; /* NULL if the scene has none */
    struct gpu_scene *scene;          /* NULL with `info_only` */
    const struct gpu_env *env;        /* NULL without a map, and for ENV_CAPTURED */
    const char *env_version;          /* "" likewise */
    struct object_scenes objects;
    uint64_t objects_digest;  /* of their versions */
    char notice[NOTICE_SIZE]; /* what the user should know of how the files were read */
    struct catalog_pin {
        struct snapshot *snapshot;
        struct resident *resident;
    } pins[CATALOG_KINDS], *object_pins; /* private */
};

struct catalog_progress {
    /* Called on the waiting thread ten times a second, with a fraction from 0 to 1. */
    void (*report)(void *context, double fraction);
    void *context;
};

/* Blocks, unless all is on the GPU and was checked in the last second. `progress` may be NULL. */
bool catalog_acquire_wait(struct catalog *catalog, const struct catalog_query *query,
                          const struct catalog_progress *progress, struct catalog_hold *hold,
                          struct error *err);

/* Blocks. Holds the query's map on the GPU, and no scene. */
bool catalog_acquire_map(struct catalog *catalog, const struct catalog_query *query,
                         struct catalog_hold *hold, struct error *err);

/* Starts loading and returns. Call it before creating the renderer, so that the two overlap. The
 * query's strings are copied. */
void catalog_prefetch(struct catalog *catalog, const struct catalog_query *query);

/* Starts to search the folders, and returns. */
void catalog_prefetch_lists(struct catalog *catalog);

/* Leaves `hold` all zeros. */
void catalog_release(struct catalog *catalog, struct catalog_hold *hold);

/* The held scene's JSON, with the defaults of a request that gives `params`, or nothing if that is
 * NULL. The caller owns it. */
json_t *catalog_describe(struct catalog *catalog, const struct catalog_hold *hold,
                         const struct frame_params *params, struct error *err);

/* The same for the held map. */
json_t *catalog_describe_map(const struct catalog_hold *hold, const char *id, struct error *err);

struct catalog_activity {
    const char *task; /* "load", the name of the derived data that is being built, or NULL */
    double share;     /* of that task, from 0 to 1 */
};

/* What frames of a scene are waiting for. It starts nothing, and waits for nothing. */
struct catalog_activity catalog_activity(struct catalog *catalog, const char *scene);

/* Blocks. Gives an object of the arrays "scenes" and "starting", or "environments", and then
 * "unreadable"; scan.h describes them. The caller owns it. */
json_t *catalog_list(struct catalog *catalog, enum catalog_kind kind, struct error *err);

/* From now on, scenes leave room for a transport. Until then they may take that room too. */
void catalog_expect_light(struct catalog *catalog);

/* For gpu_options.reclaim, with the catalogue as context: frees the scene or map that has gone
 * unused the longest. */
bool catalog_reclaim(void *catalog);
/* Frees the scenes and maps that nothing has used for `idle_ms`. */
void catalog_trim(struct catalog *catalog, double idle_ms);

struct catalog_counters {
    uint64_t resident_scenes, resident_envs;
    uint64_t loading, loading_host_bytes; /* now */
    uint64_t loads, load_failures;        /* since the start, as are the rest */
    uint64_t evictions;                   /* for room or for idleness */
    uint64_t uploads, uploaded_bytes;     /* stored */
    double load_seconds;
};

struct catalog_counters catalog_counters(struct catalog *catalog);

struct upload;

struct upload_target {
    enum catalog_kind kind;
    const char *id;               /* uploads/USER/NAME */
    const char *user;             /* who asks: another's id is ERROR_FORBIDDEN */
    struct gate_usage *usage;     /* as in a query */
    uint64_t size;                /* as declared, to refuse early; 0 if unknown */
    struct conditions conditions; /* their strings must last until the upload is committed */
};

struct upload_result {
    bool replaced;
    struct etag etag;
};

/* Blocks. Refuses all that can be refused before the body. */
struct upload *upload_begin(struct catalog *catalog, const struct upload_target *target,
                            struct error *err);
/* Blocks. After a failure, abort. */
bool upload_write(struct upload *upload, const void *data, size_t size, struct error *err);
/* Blocks: validates, syncs and renames. Frees the upload either way. */
bool upload_commit(struct upload *upload, struct upload_result *result, struct error *err);
/* Frees the upload and leaves no trace of it. Accepts NULL. */
void upload_abort(struct upload *upload);
/* Blocks. */
bool upload_delete(struct catalog *catalog, const struct upload_target *target, struct error *err);
