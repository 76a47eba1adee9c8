/* What all requests share. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/http/listener.h"
#include "server/http/metrics.h"
#include "server/http/peers.h"
#include "server/http/users.h"
#include "server/schedule/workers.h"

enum service_state { SERVICE_READY, SERVICE_DRAINING, SERVICE_DEVICE_LOST };

struct service {
    struct catalog *catalog;
    struct renderer *renderer;
    struct scheduler scheduler;
    struct workers workers;
    struct listener listener;
    struct peers peers;
    struct users users;
    struct metrics metrics;
    const char *cors; /* origins separated by commas, "*", or NULL */
    bool takes_uploads;

    _Atomic enum service_state state;
    int wake_fd; /* an eventfd, written when a request finds the device lost */
    atomic_uint open_requests;
    uint32_t instance; /* random: the first half of each request id */
    atomic_uint_fast64_t request_count;
    atomic_uint_fast64_t image_sizes[4096]; /* by ETag; see route_render.c */
};

/* Fails, for a 503, once the daemon is stopping. */
bool service_check_ready(struct service *service, struct error *err);
/* If the device is lost, refuses all waiting work and wakes the main thread. */
void service_check_device(struct service *service);
