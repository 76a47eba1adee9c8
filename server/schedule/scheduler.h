/* Shares the server among its users: quotas bound what each may have in hand, and gates order the
 * use of the GPU and of the host's encoders. Every function is thread safe. */
#pragma once

#include <stdint.h>

#include "server/schedule/gate.h"

enum resource { RESOURCE_GPU, RESOURCE_ENCODER, RESOURCE_COUNT };

enum quota {
    QUOTA_REQUESTS,    /* waiting or being worked on */
    QUOTA_UPLOADS,     /* being received */
    QUOTA_REPLY_BYTES, /* made and not yet sent */
    QUOTA_COUNT,
};

/* A user or a connection. All zeros is a new one. */
struct account {
    struct gate_usage usage[RESOURCE_COUNT];
    uint64_t held[QUOTA_COUNT];
};

struct scheduler {
    struct gate gates[RESOURCE_COUNT];
    pthread_mutex_t lock;
    uint64_t held[QUOTA_COUNT];
};

/* What the scheduler knows of one request. `held` starts as zeros. */
struct ticket {
    struct scheduler *scheduler;
    struct account *user, *connection;
    bool (*is_abandoned)(void *context);
    void *context;
    uint64_t held[QUOTA_COUNT];
};

void scheduler_init(struct scheduler *scheduler, unsigned gpu_slots, double patience_ms);
/* Fails every waiting and later turn. */
void scheduler_close(struct scheduler *scheduler);
uint64_t scheduler_held(struct scheduler *scheduler, enum quota quota);

/* Takes one of a quota. Fails with ERROR_THROTTLED if the user has its share, and with ERROR_BUSY
 * if nothing is left. */
bool ticket_admit(struct ticket *ticket, enum quota quota, struct error *err);
/* Sets how much of a quota the ticket holds. Does nothing to NULL. */
void ticket_hold(struct ticket *ticket, enum quota quota, uint64_t amount);

/* As gate_enter, for a turn of which only `heavy` and `memory` are set. Take an encoder before the
 * GPU. Yield and leave at the gate itself. */
bool ticket_enter(struct ticket *ticket, enum resource resource, struct turn *turn,
                  struct error *err);
