#include "server/schedule/workers.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *work(void *argument);

/* Stands for the posted jobs. */
static struct job bell;

void workers_arm(struct workers *workers, int fd, struct job *job)
{
    struct epoll_event event = {EPOLLONESHOT | (job ? EPOLLIN : 0), {.ptr = job}};
    epoll_ctl(workers->epoll_fd, EPOLL_CTL_MOD, fd, &event);
}

static void ring(struct workers *workers)
{
    workers_arm(workers, workers->bell_fd, &bell);
}

/* If the system gives no more threads, work waits for those that there are. */
static bool add_thread(struct workers *workers, struct error *err)
{
    pthread_t thread;
    pthread_mutex_lock(&workers->lock);
    workers->idle++;
    bool added = workers->state == WORKERS_RUNNING &&
                 bytes_reserve(&workers->threads, sizeof thread, err) &&
                 pthread_create(&thread, NULL, work, workers) == 0 &&
                 bytes_append(&workers->threads, &thread, sizeof thread, err);
    workers->idle -= !added;
    pthread_mutex_unlock(&workers->lock);
    return added || error_set(err, ERROR_SYSTEM, "cannot start a thread");
}

/* Returns false when the thread is to end. */
static bool answer_bell(struct workers *workers, struct job **job)
{
    pthread_mutex_lock(&workers->lock);
    *job = STAILQ_FIRST(&workers->posted);
    if (*job) {
        STAILQ_REMOVE_HEAD(&workers->posted, link);
        (*job)->is_posted = false;
    }
    bool stopping = workers->state == WORKERS_STOPPING;
    if (stopping || !STAILQ_EMPTY(&workers->posted))
        ring(workers);
    pthread_mutex_unlock(&workers->lock);
    return *job || !stopping;
}

static void *work(void *argument)
{
    struct workers *workers = argument;
    for (;;) {
        struct epoll_event event;
        if (epoll_wait(workers->epoll_fd, &event, 1, -1) != 1)
            continue;
        struct job *job = event.data.ptr;
        if (job == &bell && !answer_bell(workers, &job))
            return NULL;
        if (!job)
            continue;
        struct error err;
        if (--workers->idle == 0)
            add_thread(workers, &err);
        job->run(job->context);
        workers->idle++;
    }
}

bool workers_start(struct workers *workers, struct error *err)
{
    *workers = (struct workers){.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
                                .bell_fd = eventfd(1, EFD_CLOEXEC),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .state = WORKERS_RUNNING};
    STAILQ_INIT(&workers->posted);
    return workers_watch(workers, workers->bell_fd, err) && add_thread(workers, err);
}

void workers_stop(struct workers *workers)
{
    if (workers->state == WORKERS_ABSENT)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->state = WORKERS_STOPPING;
    ring(workers);
    pthread_mutex_unlock(&workers->lock);
    const pthread_t *threads = (const pthread_t *)workers->threads.data;
    for (size_t i = 0; i < workers->threads.size / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
    workers->state = WORKERS_ABSENT;
    bytes_free(&workers->threads);
    close(workers->bell_fd);
    close(workers->epoll_fd);
}

void workers_post(struct workers *workers, struct job *job)
{
    pthread_mutex_lock(&workers->lock);
    bool has_threads = workers->state != WORKERS_ABSENT;
    if (has_threads && !job->is_posted) {
        job->is_posted = true;
        STAILQ_INSERT_TAIL(&workers->posted, job, link);
    }
    pthread_mutex_unlock(&workers->lock);
    if (has_threads)
        ring(workers);
    else
        job->run(job->context);
}

bool workers_watch(struct workers *workers, int fd, struct error *err)
{
    struct epoll_event disarmed = {.events = EPOLLONESHOT};
    return epoll_ctl(workers->epoll_fd, EPOLL_CTL_ADD, fd, &disarmed) == 0 ||
           error_set_errno(err, "cannot set up epoll");
}
