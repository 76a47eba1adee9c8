#include "server/loop.h"

#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "server/log.h"

enum {
    BRIEF_MS = 5,    /* while draining, or out of room for connections */
    TICK_MS = 1000,  /* while there are connections */
    TIDY_MS = 10000, /* while there may be something to free */
    CACHE_IDLE_MS = 60 * 1000,
    SCENE_IDLE_MS = 15 * 60 * 1000,
    FAREWELL_MS = 2000, /* for the refusals of cancelled work to be sent */
};

struct loop {
    struct service *service;
    struct front *front;
    int signal_fd;
    unsigned signals;
    bool is_full;
    double ticked, tidied, active;
    uint64_t reply_bytes; /* when last tidied */
};

static void tidy(struct loop *loop)
{
    struct service *service = loop->service;
    renderer_trim(service->renderer, CACHE_IDLE_MS);
    catalog_trim(service->catalog, SCENE_IDLE_MS);
    /* While images flow, their buffers are worth keeping. */
    uint64_t reply_bytes = service->metrics.reply_bytes;
    if (reply_bytes - loop->reply_bytes < MIB && service->open_requests == 0)
        malloc_trim(0);
    loop->reply_bytes = reply_bytes;
}

static void keep_time(struct loop *loop)
{
    double now = clock_ms();
    if (now - loop->ticked >= TICK_MS) {
        loop->ticked = now;
        front_keep_time(loop->front);
        service_check_device(loop->service);
    }
    if (now - loop->tidied >= TIDY_MS && loop->service->state == SERVICE_READY) {
        loop->tidied = now;
        tidy(loop);
    }
}

/* With no connection and nothing left to free, the process sleeps until it is called on. */
static int sleep_ms(struct loop *loop)
{
    if (loop->is_full || loop->service->state != SERVICE_READY)
        return BRIEF_MS;
    if (loop->service->peers.count > 0)
        loop->active = clock_ms();
    double idle_ms = clock_ms() - loop->active;
    if (idle_ms < TICK_MS)
        return TICK_MS;
    return idle_ms < SCENE_IDLE_MS + 2 * TIDY_MS ? TIDY_MS : -1;
}

static void step(struct loop *loop)
{
    struct service *service = loop->service;
    struct pollfd watched[] = {{loop->is_full ? -1 : service->listener.fd, POLLIN, 0},
                               {loop->signal_fd, POLLIN, 0},
                               {service->wake_fd, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), sleep_ms(loop));
    loop->is_full = watched[0].revents && !front_accept(loop->front);
    if (watched[0].revents)
        loop->active = clock_ms();
    struct signalfd_siginfo signal;
    if (watched[1].revents && read(loop->signal_fd, &signal, sizeof signal) > 0)
        loop->signals++;
    if (watched[2].revents)
        eventfd_read(service->wake_fd, &(eventfd_t){0});
    keep_time(loop);
}

/* A further signal ends the wait. */
static void await_requests(struct loop *loop, double patience_ms)
{
    double deadline = clock_ms() + patience_ms;
    unsigned signals = loop->signals;
    while (loop->service->open_requests > 0 && loop->signals == signals && clock_ms() < deadline)
        step(loop);
}

void loop_run(struct service *service, struct front *front, int signal_fd)
{
    struct loop loop = {.service = service, .front = front, .signal_fd = signal_fd};
    loop.ticked = loop.tidied = loop.active = clock_ms();
    while (loop.signals == 0 && service->state == SERVICE_READY)
        step(&loop);

    /* A supervisor's socket keeps new connections for the next process. On our own, they are told
     * 503, and so is /readyz. */
    if (service->listener.inherited)
        listener_close(&service->listener);
    enum service_state ready = SERVICE_READY;
    if (atomic_compare_exchange_strong(&service->state, &ready, SERVICE_DRAINING)) {
        log_message(LOG_LEVEL_INFO, "stopping; %u requests to finish", service->open_requests);
        await_requests(&loop, service->peers.patience_ms);
    }
    scheduler_close(&service->scheduler);
    catalog_stop(service->catalog);
    await_requests(&loop, FAREWELL_MS);
    listener_close(&service->listener);
}
