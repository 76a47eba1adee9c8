/* A fair semaphore. Users take turns by the time that they have held it, and so do the
 * connections of one user. Every function is thread safe. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "renderer/base/error.h"

/* What one gate remembers of a user or a connection. All zeros is a newcomer. */
struct standing {
    double used_ms;       /* the lowest goes first */
    double newcomer_ms;   /* of a user: where its connections start */
    double typical_ms[2]; /* of a user: its light and its heavy turns */
    unsigned turns;       /* of a user: waiting or running */
};

/* Fill in the first five members and zero the rest. */
struct turn {
    struct standing *user, *connection;
    bool heavy; /* heavy turns together get at most half of the slots */
    bool (*is_abandoned)(void *context);
    void *context;

    enum { TURN_WAITING, TURN_RUNNING, TURN_PAUSED } state;
    double started, charged;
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
/* Keeps the slot, but waits a while for running turns that go first. False means give up. */
bool gate_pause(struct gate *gate, struct turn *turn);
void gate_leave(struct gate *gate, struct turn *turn);

/* Fails every waiting and later turn. */
void gate_close(struct gate *gate);
struct gate_load gate_load(struct gate *gate);
