#include "server/schedule/workers.h"

#include <semaphore.h>
#include <stdlib.h>

struct worker {
    struct workers *pool;
    pthread_t thread;
    sem_t woken;
    void (*job)(void *context); /* NULL ends the thread */
    void *context;
    struct worker *next, *next_idle;
};

/* The idle ones form a stack, so the thread with the warmest cache is used next. */
static bool await_job(struct worker *worker)
{
    struct workers *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    bool stopped = pool->stopped;
    worker->job = NULL;
    worker->next_idle = pool->idle;
    pool->idle = worker;
    pthread_mutex_unlock(&pool->lock);
    while (!stopped && sem_wait(&worker->woken) != 0)
        continue;
    return worker->job != NULL;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    do
        worker->job(worker->context);
    while (await_job(worker));
    return NULL;
}

static bool add_worker(struct workers *workers, void (*job)(void *), void *context)
{
    struct worker *worker = malloc(sizeof *worker);
    if (!worker)
        return false;
    *worker = (struct worker){.pool = workers, .job = job, .context = context};
    worker->next = workers->all;
    sem_init(&worker->woken, 0, 0);
    if (pthread_create(&worker->thread, NULL, work, worker) != 0) {
        free(worker);
        return false;
    }
    workers->all = worker;
    return true;
}

bool workers_run(struct workers *workers, void (*job)(void *context), void *context,
                 struct error *err)
{
    pthread_mutex_lock(&workers->lock);
    struct worker *idle = workers->stopped ? NULL : workers->idle;
    if (idle) {
        workers->idle = idle->next_idle;
        idle->job = job;
        idle->context = context;
    }
    bool started = idle || (!workers->stopped && add_worker(workers, job, context));
    pthread_mutex_unlock(&workers->lock);
    if (idle)
        sem_post(&idle->woken);
    return started || error_set(err, ERROR_BUSY, "the server has no thread for this request");
}

void workers_stop(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopped = true;
    for (struct worker *worker = workers->idle; worker; worker = worker->next_idle)
        sem_post(&worker->woken);
    pthread_mutex_unlock(&workers->lock);
    while (workers->all) {
        struct worker *worker = workers->all;
        workers->all = worker->next;
        pthread_join(worker->thread, NULL);
        free(worker);
    }
}
