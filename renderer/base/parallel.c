#include "renderer/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "renderer/base/numbers.h"

struct loop {
    parallel_body *body;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
    pthread_mutex_t failure_lock;
    size_t failed_index;
    struct error *err;
};

unsigned parallel_worker_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return PARALLEL_WORKER_LIMIT; /* more cores than the set can hold */
    /* A quarter stays free, so that a load does not make the frames beside it wait for a core. */
    unsigned cores = (unsigned)CPU_COUNT(&allowed);
    return (unsigned)min_u64(cores > 4 ? cores - cores / 4 : cores, PARALLEL_WORKER_LIMIT);
}

static void *work(void *argument)
{
    struct loop *loop = argument;
    unsigned worker = atomic_fetch_add(&loop->next_worker, 1);
    struct error err = {0};
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;) {
        if (loop->body(loop->context, index, worker, &err))
            continue;
        atomic_store(&loop->next_index, loop->count);
        pthread_mutex_lock(&loop->failure_lock);
        if (index < loop->failed_index) {
            loop->failed_index = index;
            *loop->err = err;
        }
        pthread_mutex_unlock(&loop->failure_lock);
    }
    return NULL;
}

bool parallel_for(size_t count, parallel_body *body, void *context, struct error *err)
{
    struct loop loop = {.body = body,
                        .context = context,
                        .count = count,
                        .failure_lock = PTHREAD_MUTEX_INITIALIZER,
                        .failed_index = count,
                        .err = err};
    pthread_t threads[PARALLEL_WORKER_LIMIT];
    size_t wanted = count > 1 ? min_u64(count, parallel_worker_count()) : 1;
    size_t started = 0;
    /* A thread that cannot start only leaves more for the others. */
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, &loop) == 0)
        started++;
    work(&loop);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return loop.failed_index == count;
}
