/* Threads for work that blocks. A job never waits for one: they are made on demand and kept, and
 * the scheduler's quotas bound their number. */
#pragma once

#include <pthread.h>

#include "renderer/base/error.h"

struct workers {
    pthread_mutex_t lock;
    struct worker *all, *idle;
    bool stopped;
};

#define WORKERS_INITIALIZER ((struct workers){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Fails with ERROR_BUSY once stopped, or if the system gives no more threads. */
bool workers_run(struct workers *workers, void (*job)(void *context), void *context,
                 struct error *err);
/* Waits for the jobs that are running. */
void workers_stop(struct workers *workers);
