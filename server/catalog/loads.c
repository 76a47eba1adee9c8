#include "server/catalog/loads.h"

#include <inttypes.h>
#include <math.h>

#include "renderer/base/clock.h"
#include "renderer/base/host_memory.h"
#include "renderer/base/numbers.h"

enum { LOAD_SLOTS = 3, CANCEL_CHECK_MS = 200 };

/* A gate lets one user hold half of its memory. So a user gets two slots, and one is left. */
#define LOAD_SHARE 0.25

void loads_init(struct loads *loads, uint64_t host_limit)
{
    *loads = (struct loads){.host_limit = host_limit ? host_limit : host_memory_size("") / 2,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .freed = PTHREAD_COND_INITIALIZER};
    gate_init(&loads->gate, LOAD_SLOTS, INFINITY);
}

void loads_close(struct loads *loads)
{
    gate_close(&loads->gate);
}

uint64_t loads_host_bytes(struct loads *loads)
{
    pthread_mutex_lock(&loads->lock);
    uint64_t bytes = loads->host_bytes;
    pthread_mutex_unlock(&loads->lock);
    return bytes;
}

static bool must_leave_queue(void *context)
{
    const struct load *load = context;
    return load->asker->has_gone || load->asker->user != load->user;
}

/* When a second user asks for the same, it queues again, and not behind the first's other loads. */
bool load_begin(struct loads *loads, struct load *load, const struct asker *asker,
                struct error *err)
{
    bool entered;
    do {
        *load = (struct load){.asker = asker, .user = asker->user};
        load->turn = (struct turn){.user = load->user ? load->user : &loads->anonymous,
                                   .connection = &load->connection,
                                   .memory = LOAD_SHARE,
                                   .is_abandoned = must_leave_queue,
                                   .context = load};
        entered = gate_enter(&loads->gate, &load->turn, err);
    } while (!entered && err->kind == ERROR_CANCELLED && !asker->has_gone);
    load->started = clock_ms();
    return entered;
}

static bool may_wait(const struct loads *loads, const struct load *load, struct error *err)
{
    if (loads->gate.closed)
        return error_set(err, ERROR_BUSY, "the server is stopping");
    return !load->asker->has_gone ||
           error_set(err, ERROR_CANCELLED, "nobody waits for it any more");
}

/* Needs the lock. Loads that wait keep what they hold, so one that needs that too must not wait
 * while it holds some itself. */
static bool await_room(struct loads *loads, const struct load *load, uint64_t host_bytes,
                       struct error *err)
{
    uint64_t held = load->host_bytes;
    if (held > 0 && loads->waiting_bytes + host_bytes > loads->host_limit)
        return error_set(err, ERROR_BUSY, "other loads hold the host memory; try again shortly");
    loads->waiting_bytes += held;
    bool ok = true;
    while (loads->host_bytes - held + host_bytes > loads->host_limit &&
           (ok = may_wait(loads, load, err)))
        clock_wait(&loads->freed, &loads->lock, CANCEL_CHECK_MS);
    loads->waiting_bytes -= held;
    return ok;
}

bool load_reserve(struct loads *loads, struct load *load, uint64_t host_bytes, struct error *err)
{
    if (host_bytes > loads->host_limit)
        return error_set(err, ERROR_MEMORY,
                         "reading it needs %" PRIu64
                         " MiB of host memory, and loads may take %" PRIu64 " MiB (--load-memory)",
                         divide_up(host_bytes, MIB), loads->host_limit / MIB);
    pthread_mutex_lock(&loads->lock);
    bool ok = await_room(loads, load, host_bytes, err);
    if (ok) {
        loads->host_bytes = loads->host_bytes - load->host_bytes + host_bytes;
        load->host_bytes = host_bytes;
        pthread_cond_broadcast(&loads->freed);
    }
    pthread_mutex_unlock(&loads->lock);
    return ok;
}

void load_end(struct loads *loads, struct load *load)
{
    pthread_mutex_lock(&loads->lock);
    loads->host_bytes -= load->host_bytes;
    pthread_cond_broadcast(&loads->freed);
    pthread_mutex_unlock(&loads->lock);
    gate_leave(&loads->gate, &load->turn, clock_ms() - load->started);
}
