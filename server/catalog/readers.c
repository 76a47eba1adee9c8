#include "server/catalog/readers.h"

#include <string.h>

#include "server/catalog/stamp.h"
#include "server/catalog/state.h"

uint64_t claim_user(const char *name)
{
    return name ? digest_add(0, name, strlen(name)) : 0;
}

static bool has_turn_for(const struct readers *readers, uint64_t user)
{
    bool is_reading = false;
    for (unsigned turn = 0; turn < READER_LIMIT; turn++)
        is_reading |= user != 0 && readers->taken[turn] && readers->users[turn] == user;
    return readers->count + is_reading < READER_LIMIT;
}

static bool await_turn(struct catalog *catalog, const struct claim *claim, struct error *err)
{
    while (!catalog->stopped) {
        if (claim->withdrawn)
            return error_set(err, ERROR_CANCELLED, "nobody waits for it any more");
        if (has_turn_for(&catalog->readers, claim->user))
            return true;
        pthread_cond_wait(&catalog->changed, &catalog->lock);
    }
    return error_stopping(err);
}

bool catalog_begin_reading(struct catalog *catalog, const struct claim *claim, unsigned *turn,
                           struct error *err)
{
    struct readers *readers = &catalog->readers;
    pthread_mutex_lock(&catalog->lock);
    bool ok = await_turn(catalog, claim, err);
    if (ok) {
        for (*turn = 0; readers->taken[*turn];)
            ++*turn;
        readers->taken[*turn] = true;
        readers->users[*turn] = claim->user;
        readers->count++;
    }
    pthread_mutex_unlock(&catalog->lock);
    return ok;
}

void catalog_end_reading(struct catalog *catalog, unsigned turn)
{
    pthread_mutex_lock(&catalog->lock);
    catalog->readers.taken[turn] = false;
    catalog->readers.count--;
    pthread_cond_broadcast(&catalog->changed);
    pthread_mutex_unlock(&catalog->lock);
}
