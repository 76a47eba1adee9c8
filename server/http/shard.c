#include "server/http/shard.h"

#include <math.h>

#include "renderer/base/clock.h"

/* One long transfer must not keep the shard from whoever adds a connection. */
enum { ROUND_LIMIT = 8 };

/* Returns whether the library has more to do that no descriptor will announce. A resumed connection
 * rejoins the epoll set as writable; one more round takes that event, or it would wake a thread. */
static bool run_library(struct shard *shard)
{
    bool owes_round = false;
    for (int round = 0; round < ROUND_LIMIT && STAILQ_EMPTY(&shard->deferred); round++) {
        owes_round |= atomic_exchange(&shard->has_resumed, false);
        MHD_run(shard->daemon);
        MHD_UNSIGNED_LONG_LONG ms;
        bool is_timed = MHD_get_timeout(shard->daemon, &ms) == MHD_YES;
        shard->due = is_timed ? clock_ms() + (double)ms : INFINITY;
        if (is_timed && ms == 0)
            continue;
        if (!owes_round)
            return false;
        owes_round = false;
    }
    return true;
}

/* Call with the lock held. Every holder arms the descriptor after letting go, which is why a thread
 * that finds the shard taken may leave. Returns a deferred job for this thread, or NULL. */
static struct job *run_and_unlock(struct shard *shard)
{
    bool is_open = !shard->closed;
    bool has_more = is_open && run_library(shard);
    struct job *job = STAILQ_FIRST(&shard->deferred);
    STAILQ_INIT(&shard->deferred);
    pthread_mutex_unlock(&shard->lock);

    if (has_more || (is_open && shard->has_resumed))
        workers_post(shard->workers, &shard->service);
    if (is_open)
        workers_arm(shard->workers, shard->epoll_fd, &shard->service);
    for (struct job *next; job && (next = STAILQ_NEXT(job, link)); job = next)
        workers_post(shard->workers, job);
    return job;
}

static void serve(void *context)
{
    struct shard *shard = context;
    struct job *job = pthread_mutex_trylock(&shard->lock) == 0 ? run_and_unlock(shard) : NULL;
    if (job)
        job->run(job->context);
}

bool shard_open(struct shard *shard, struct MHD_Daemon *daemon, struct workers *workers,
                struct error *err)
{
    *shard =
        (struct shard){.workers = workers,
                       .daemon = daemon,
                       .epoll_fd = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                       .due = INFINITY,
                       .service = {.run = serve, .context = shard},
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    STAILQ_INIT(&shard->deferred);
    return workers_watch(workers, shard->epoll_fd, err);
}

void shard_close(struct shard *shard)
{
    pthread_mutex_lock(&shard->lock);
    shard->closed = true;
    pthread_mutex_unlock(&shard->lock);
}

void shard_add(struct shard *shard, int fd, const struct sockaddr *address, socklen_t size)
{
    pthread_mutex_lock(&shard->lock);
    if (MHD_add_connection(shard->daemon, fd, address, size) == MHD_YES)
        shard->connections++;
    pthread_mutex_unlock(&shard->lock);
    workers_post(shard->workers, &shard->service);
}

void shard_keep_time(struct shard *shard)
{
    if (shard->due <= clock_ms())
        workers_post(shard->workers, &shard->service);
}

void shard_suspend(struct shard *shard, struct MHD_Connection *connection, struct job *job)
{
    MHD_suspend_connection(connection);
    STAILQ_INSERT_TAIL(&shard->deferred, job, link);
}

/* No descriptor announces a resumed connection, so the shard's holder is told by a flag. */
void shard_resume(struct shard *shard, struct MHD_Connection *connection)
{
    MHD_resume_connection(connection);
    shard->has_resumed = true;
    if (pthread_mutex_trylock(&shard->lock) != 0) {
        workers_post(shard->workers, &shard->service);
        return;
    }
    workers_arm(shard->workers, shard->epoll_fd, NULL);
    struct job *job = run_and_unlock(shard);
    if (job)
        workers_post(shard->workers, job);
}
