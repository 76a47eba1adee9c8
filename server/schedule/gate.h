/* A fair semaphore. Users take turns by the cost of what they have done with it, and so do the
 * connections of one user. Every function is thread safe. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "renderer/base/error.h"

/* What one gate remembers of a user or a connection. All zeros is a newcomer. */
struct gate_usage {
    double used_ms; /* the lowest goes first */
    /* The rest are of a user. */
    double newcomer_ms;   /* where its connections start */
    double typical_ms[2]; /* that its light and its heavy turns hold a slot */
    unsigned turns;       /* in any state */
    unsigned begun;       /* running or yielding */
    double memory;        /* of those */
};

/* One use of the gate, from entering to leaving. Fill in the first six members and zero the rest.
 */
struct turn {
    struct gate_usage *user, *connection;
    bool heavy;    /* heavy turns together get at most half of the slots */
    double memory; /* the share of all there is that it holds from when it begins */
    bool (*is_abandoned)(void *context);
    void *context;

    bool has_begun, has_yielded, is_running;
    double running_since, held_ms;
    pthread_cond_t changed;
    TAILQ_ENTRY(turn) link;
};

struct gate_load {
    unsigned waiting, running;
};

struct gate {
    pthread_mutex_t lock;
    TAILQ_HEAD(turn_list, turn) waiting, running;
    struct gate_load load;
    unsigned slots, heavy_running;
    double patience_ms;
    double newcomer_ms; /* where users start, so that idleness earns no credit */
    atomic_bool closed;
};

void gate_init(struct gate *gate, unsigned slots, double patience_ms);

/* Waits for a slot. Fails with ERROR_THROTTLED at once if the user's own backlog is too long,
 * ERROR_BUSY after `patience_ms` or when closed, and ERROR_CANCELLED once abandoned. */
bool gate_enter(struct gate *gate, struct turn *turn, struct error *err);
/* Gives up the slot and waits for one again, now as a heavy turn. Fails only when the gate is
 * closed, and the turn must then still leave. `cost_ms` is that of the work since the last call. */
bool gate_yield(struct gate *gate, struct turn *turn, double cost_ms, struct error *err);
void gate_leave(struct gate *gate, struct turn *turn, double cost_ms);

/* Fails every waiting and later turn. */
void gate_close(struct gate *gate);
struct gate_load gate_load(struct gate *gate);
