/* The daemon's threads. The idle ones all wait on one epoll set, and there is always one to spare:
 * so the thread that a request wakes can itself draw the frame and send it, with no hand-over.
 * Threads are made on demand and kept. The scheduler's quotas bound their number. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "renderer/base/bytes.h"

/* Set the first two members and zero the rest. A job may block, and may free itself. */
struct job {
    void (*run)(void *context);
    void *context;
    bool is_posted;
    STAILQ_ENTRY(job) link;
};

STAILQ_HEAD(job_list, job);

struct workers {
    int epoll_fd;
    int bell_fd; /* always readable, so that arming it wakes one thread */
    atomic_uint idle;
    pthread_mutex_t lock;
    struct job_list posted;
    struct bytes threads; /* of pthread_t */
    enum { WORKERS_ABSENT, WORKERS_RUNNING, WORKERS_STOPPING } state;
};

/* `workers` starts as all zeros. */
bool workers_start(struct workers *workers, struct error *err);
/* Waits for the jobs that are posted or running, and for those that they post. */
void workers_stop(struct workers *workers);

/* Runs the job soon, once however often it is posted meanwhile. After workers_stop, runs it now. */
void workers_post(struct workers *workers, struct job *job);

/* Lets `fd` be armed. */
bool workers_watch(struct workers *workers, int fd, struct error *err);
/* Runs the job once, when `fd` is readable. NULL disarms it. */
void workers_arm(struct workers *workers, int fd, struct job *job);
