/* What the commands tell a person, on standard error. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "renderer/base/progress.h"
#include "server/catalog/catalog.h"

/* Prints one message. It may hold users' bytes: control characters are made visible. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1);

/* Names the folders that a list of the catalogue could not search, and returns how many. */
size_t terminal_say_unreadable(const json_t *list);

/* Shows only on a terminal, and only once the work has lasted long enough to wonder about it. */
struct progress_bar {
    const char *label;
    const char *unit;         /* what is counted; NULL shows a percentage */
    struct progress progress; /* not shown while its total is 0 */
    /* Unless NULL, names what is being prepared for the first frame, if anything, and how far. */
    const char *(*preparing)(const void *context, double *share);
    const void *context;
    bool running; /* the rest is private */
    sem_t finished;
    pthread_t thread;
};

void progress_bar_start(struct progress_bar *bar);
/* Wipes the bar's line. */
void progress_bar_finish(struct progress_bar *bar);

/* catalog_acquire_wait with a bar. */
bool acquire_with_progress(struct catalog *catalog, const struct catalog_query *query,
                           struct catalog_hold *hold, struct error *err);
