#include "server/schedule/scheduler.h"

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"

static const struct {
    uint64_t limit;
    const char *what;
} quotas[QUOTA_COUNT] = {
    [QUOTA_REQUESTS] = {256, "requests waiting"},
    [QUOTA_UPLOADS] = {64, "uploads under way"},
    [QUOTA_REPLY_BYTES] = {4 * GIB, "bytes of replies unread"},
};

void scheduler_init(struct scheduler *scheduler, unsigned gpu_slots, double patience_ms)
{
    *scheduler = (struct scheduler){.lock = PTHREAD_MUTEX_INITIALIZER};
    gate_init(&scheduler->gates[RESOURCE_GPU], gpu_slots, patience_ms);
    /* Slow encodes are heavy, so they can fill the cores and still leave slots for quick ones. */
    gate_init(&scheduler->gates[RESOURCE_ENCODER], 2 * parallel_worker_count(), patience_ms);
}

void scheduler_close(struct scheduler *scheduler)
{
    for (int resource = 0; resource < RESOURCE_COUNT; resource++)
        gate_close(&scheduler->gates[resource]);
}

uint64_t scheduler_held(struct scheduler *scheduler, enum quota quota)
{
    pthread_mutex_lock(&scheduler->lock);
    uint64_t held = scheduler->held[quota];
    pthread_mutex_unlock(&scheduler->lock);
    return held;
}

/* A user may hold as much as is still free: half when alone, and some is left for a newcomer. */
static bool has_room(const struct ticket *ticket, enum quota quota, struct error *err)
{
    uint64_t all = ticket->scheduler->held[quota], own = ticket->user->held[quota];
    if (all + own < quotas[quota].limit)
        return true;
    if (own == 0)
        return error_set(err, ERROR_BUSY, "the server has too many %s; try again shortly",
                         quotas[quota].what);
    return error_set(err, ERROR_THROTTLED, "you have %llu %s; let some finish first",
                     (unsigned long long)own, quotas[quota].what);
}

static void set_held(struct ticket *ticket, enum quota quota, uint64_t amount)
{
    uint64_t change = amount - ticket->held[quota]; /* wraps round for a fall */
    ticket->held[quota] += change;
    ticket->user->held[quota] += change;
    ticket->scheduler->held[quota] += change;
}

bool ticket_admit(struct ticket *ticket, enum quota quota, struct error *err)
{
    pthread_mutex_lock(&ticket->scheduler->lock);
    bool admitted = has_room(ticket, quota, err);
    set_held(ticket, quota, admitted);
    pthread_mutex_unlock(&ticket->scheduler->lock);
    return admitted;
}

void ticket_hold(struct ticket *ticket, enum quota quota, uint64_t amount)
{
    if (!ticket || ticket->held[quota] == amount)
        return;
    pthread_mutex_lock(&ticket->scheduler->lock);
    set_held(ticket, quota, amount);
    pthread_mutex_unlock(&ticket->scheduler->lock);
}

bool ticket_enter(struct ticket *ticket, enum resource resource, struct turn *turn,
                  struct error *err)
{
    turn->user = &ticket->user->usage[resource];
    turn->connection = &ticket->connection->usage[resource];
    turn->is_abandoned = ticket->is_abandoned;
    turn->context = ticket->context;
    if (!gate_enter(&ticket->scheduler->gates[resource], turn, err))
        return false;

    /* Checked after the wait, or a whole queue could pass it before the first reply was made. */
    pthread_mutex_lock(&ticket->scheduler->lock);
    bool fits = has_room(ticket, QUOTA_REPLY_BYTES, err);
    pthread_mutex_unlock(&ticket->scheduler->lock);
    if (!fits)
        gate_leave(&ticket->scheduler->gates[resource], turn, 0);
    return fits;
}
