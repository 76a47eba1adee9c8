/* Reads folders, and remembers each until it changes, so that a tree of photographs is walked
 * once. Every function is thread safe. */
#pragma once

#include "server/catalog/roots.h"
#include "server/catalog/writers.h"

struct folders {
    struct writers writers; /* told of each folder that is read */
    pthread_mutex_t lock;
    json_t *recent, *older; /* "DEVICE:INODE": [stamp, entries] */
};

void folders_init(struct folders *folders);
void folders_free(struct folders *folders);
/* Forgets the folders that nobody has read since the last call. */
void folders_forget_unused(struct folders *folders);

/* The scenes, maps, JSON files and folders in a folder, by name with numbers in order. The caller
 * owns a reference to the array, and must not change it. NULL on failure. */
json_t *folder_entries(const struct path *folder, struct error *err);
/* The same, where the folder is open already. */
json_t *folder_entries_at(const struct path *folder, int fd, struct error *err);

struct folder_entry {
    enum { FOLDER_FILE = 'f', FOLDER_LINK = 'l', FOLDER_SUBFOLDER = 'd' } type;
    const char *name;
};

struct folder_entry folder_entry(const json_t *entries, size_t index);
bool folder_holds(const json_t *entries, const char *name);
