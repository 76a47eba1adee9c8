#include "server/catalog/loads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "server/catalog/stamp.h"
#include "server/catalog/state.h"

uint64_t load_user(const char *name)
{
    return name ? digest_add(0, name, strlen(name)) : 0;
}

uint64_t loads_default_host_limit(void)
{
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    char text[32];
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (file && fgets(text, sizeof text, file) && strncmp(text, "max", 3) != 0)
        memory = min_u64(memory, strtoull(text, NULL, 10));
    if (file)
        fclose(file);
    return memory / 2;
}

static bool has_slot_for(const struct loads *loads, uint64_t user)
{
    bool has_one = false;
    for (unsigned i = 0; i < loads->count; i++)
        has_one |= user != 0 && loads->running[i]->user == user;
    return loads->count + has_one < LOAD_SLOTS;
}

uint64_t loads_host_bytes(const struct loads *loads)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < loads->count; i++)
        bytes += loads->running[i]->host_bytes;
    return bytes;
}

static bool may_go_on(const struct catalog *catalog, const struct load *load, struct error *err)
{
    if (catalog->stopped)
        return error_stopping(err);
    return !load->asker->has_gone ||
           error_set(err, ERROR_CANCELLED, "nobody waits for it any more");
}

bool load_begin(struct catalog *catalog, struct load *load, struct error *err)
{
    struct loads *loads = &catalog->loads;
    pthread_mutex_lock(&catalog->lock);
    bool ok;
    while ((ok = may_go_on(catalog, load, err)) && !has_slot_for(loads, load->asker->user))
        pthread_cond_wait(&catalog->changed, &catalog->lock);
    load->user = load->asker->user;
    if (ok)
        loads->running[loads->count++] = load;
    pthread_mutex_unlock(&catalog->lock);
    return ok;
}

bool load_reserve(struct catalog *catalog, struct load *load, uint64_t host_bytes,
                  struct error *err)
{
    const struct loads *loads = &catalog->loads;
    if (host_bytes > loads->host_limit)
        return error_set(err, ERROR_MEMORY,
                         "reading it needs %" PRIu64
                         " MiB of host memory, and loads may take %" PRIu64 " MiB (--load-memory)",
                         divide_up(host_bytes, MIB), loads->host_limit / MIB);
    pthread_mutex_lock(&catalog->lock);
    bool ok = true;
    while (loads_host_bytes(loads) + host_bytes > loads->host_limit &&
           (ok = may_go_on(catalog, load, err)))
        pthread_cond_wait(&catalog->changed, &catalog->lock);
    load->host_bytes = ok ? host_bytes : 0;
    pthread_mutex_unlock(&catalog->lock);
    return ok;
}

void load_end(struct catalog *catalog, struct load *load)
{
    struct loads *loads = &catalog->loads;
    pthread_mutex_lock(&catalog->lock);
    unsigned slot = 0;
    while (loads->running[slot] != load)
        slot++;
    loads->running[slot] = loads->running[--loads->count];
    load->host_bytes = 0;
    pthread_cond_broadcast(&catalog->changed);
    pthread_mutex_unlock(&catalog->lock);
}
