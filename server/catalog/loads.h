/* Bounds the loads that run at once, and the host memory that they take together. They queue at a
 * gate, as frames do. Every function is thread safe. */
#pragma once

#include <stdint.h>

#include "server/schedule/gate.h"

struct loads {
    struct gate gate;
    struct gate_usage anonymous; /* stands in for the user where there is none, or several */
    uint64_t host_limit;

    pthread_mutex_t lock;
    pthread_cond_t freed;
    uint64_t host_bytes;    /* reserved */
    uint64_t waiting_bytes; /* of those, by loads that wait for more */
};

/* A `host_limit` of 0 means half of the memory of the machine or container. */
void loads_init(struct loads *loads, uint64_t host_limit);
/* Fails every waiting and later load. */
void loads_close(struct loads *loads);
uint64_t loads_host_bytes(struct loads *loads);

/* Who waits for a load. It may change while the load queues. */
struct asker {
    struct gate_usage *_Atomic user; /* or NULL */
    atomic_bool has_gone;
};

struct load {
    const struct asker *asker;
    struct gate_usage *user; /* the asker's, when it joined the queue */
    struct gate_usage connection;
    struct turn turn;
    double started;
    uint64_t host_bytes;
};

/* These two wait, and fail with ERROR_CANCELLED if the asker goes meanwhile. */

bool load_begin(struct loads *loads, struct load *load, const struct asker *asker,
                struct error *err);
/* Replaces what it had reserved. More than the limit is refused at once. */
bool load_reserve(struct loads *loads, struct load *load, uint64_t host_bytes, struct error *err);
/* It does not touch the asker. */
void load_end(struct loads *loads, struct load *load);
