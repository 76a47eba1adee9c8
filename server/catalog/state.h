/* What the catalogue's own files share. */
#pragma once

#include <pthread.h>

#include "server/catalog/content.h"
#include "server/catalog/folders.h"
#include "server/catalog/loads.h"
#include "server/catalog/scan.h"
#include "server/catalog/snapshot.h"

/* GPU memory, which the last reference frees. */
struct resident {
    atomic_uint references;
    struct catalog *catalog;
    struct gpu_scene *scene;
    struct gpu_env *env;
    uint64_t scene_bytes; /* from memory_of_scene(); 0 for a map */
};

/* Files that need not be read again until they change. */
struct rejection {
    struct rejection *next;
    struct sources sources;
    struct error reason;
};

/* What an entry can give to a request. */
enum entry_state {
    ENTRY_UNREAD,    /* nothing: its files have not been read, or cannot be */
    ENTRY_STALE,     /* nothing, until its files have been looked at again */
    ENTRY_DESCRIBED, /* its snapshot */
    ENTRY_RESIDENT,  /* its snapshot and its GPU memory */
};

enum refresh_state {
    REFRESH_IDLE,
    REFRESH_RUNNING,
    REFRESH_OUTDATED, /* running, but an upload has changed the files since it began */
};

/* An id that has been asked for. The scene "" stands for the default: its snapshot has only an id.
 */
struct entry {
    struct entry *next;
    struct catalog *catalog;
    enum catalog_kind kind;
    char id[ID_SIZE];
    bool is_builtin;

    /* Under the catalogue's lock. Times are those of clock_ms. */
    struct snapshot *snapshot;
    struct resident *resident;
    double checked;     /* when the files were last seen to match the snapshot */
    double asked, used; /* for anything; for the GPU */
    unsigned waiters, gpu_waiters;
    struct asker asker;  /* of its next load */
    double closed_until; /* it takes no new frames, so that a load can have its memory */
    enum refresh_state refresh;
    uint64_t failures; /* how many refreshes have failed; the last one left `failure` */
    struct error failure;

    /* For the thread that is refreshing it. */
    struct checkpoint loaded; /* the file that the snapshot was read from */
    struct sources sources;   /* of that */
    struct rejection *rejections;
    struct progress progress;
};

/* The scenes that one request is bringing to the GPU: see gather.h. */
struct gathering {
    struct gathering *next;
    const char *const *ids;
    size_t count;
};

struct listing {
    pthread_mutex_t lock;
    struct scan_result found;
    double scanned;
    atomic_bool outdated;
};

struct catalog {
    struct catalog_options options;
    struct roots roots;
    struct folders folders;
    struct camera_files cameras; /* of `--cameras` */
    struct store *store;         /* NULL without `--data` */
    struct listing listing;
    struct loads loads;
    pthread_mutex_t gpu_upload_lock;
    atomic_uint short_of_room; /* loads that are waiting for a hold to be released */
    atomic_bool expects_light;

    pthread_mutex_t lock;
    pthread_cond_t changed; /* any of what follows */
    struct entry *entries;  /* the last one asked for comes first */
    struct gathering *gatherings;
    bool has_retrying_gathering;
    uint32_t stage_splats; /* of the largest recent frame with objects */
    double stage_expires;
    struct renderer *renderer;
    atomic_bool stopped;
    unsigned threads;
    atomic_uint_fast64_t scene_bytes;                     /* of all residents */
    atomic_uint_fast64_t residents_made, residents_freed; /* also those that no entry has */
    struct catalog_counters counters;
};

/* These accept NULL. A resident is released without the lock. */
void rejections_free(struct rejection *list);
void resident_release(struct resident *resident);

/* The next five need the lock. */
struct entry *entry_find(struct catalog *catalog, enum catalog_kind kind, const char *id);
bool entry_is_in_use(const struct entry *entry);
/* Frees an entry that holds nothing worth keeping and that nobody is using. */
void entry_drop_if_empty(struct entry *entry);
/* Runs a job on a thread that catalog_destroy waits for. */
bool catalog_spawn(struct catalog *catalog, void (*job)(void *), void *context, struct error *err);
/* Waits for `changed`, but no longer than this. */
void catalog_nap(struct catalog *catalog, double ms);

/* How far its refresh has come, from 0 to 1. */
double entry_loaded_share(const struct entry *entry);
void entry_destroy(struct entry *entry);
bool error_stopping(struct error *err);

/* Makes the next request look at the files again, for each id that starts with `prefix`. */
void catalog_invalidate(struct catalog *catalog, enum catalog_kind kind, const char *prefix);
