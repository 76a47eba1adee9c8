#include "server/http/peers.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "renderer/base/clock.h"

void peers_init(struct peers *peers, double patience_ms)
{
    *peers = (struct peers){.lock = PTHREAD_MUTEX_INITIALIZER, .patience_ms = patience_ms};
    TAILQ_INIT(&peers->list);
}

struct peer *peers_add(struct peers *peers, int fd, const struct sockaddr *address)
{
    struct peer *peer = malloc(sizeof *peer);
    if (!peer)
        return NULL;
    *peer = (struct peer){.peers = peers, .fd = fd, .address = "unix"};
    if (address->sa_family != AF_UNIX)
        getnameinfo(address, sizeof(struct sockaddr_in6), peer->address, sizeof peer->address, NULL,
                    0, NI_NUMERICHOST);
    peer_expect(peer, 0);
    pthread_mutex_lock(&peers->lock);
    TAILQ_INSERT_TAIL(&peers->list, peer, link);
    peers->count++;
    pthread_mutex_unlock(&peers->lock);
    return peer;
}

void peer_remove(struct peer *peer)
{
    if (!peer)
        return;
    struct peers *peers = peer->peers;
    pthread_mutex_lock(&peers->lock);
    TAILQ_REMOVE(&peers->list, peer, link);
    peers->count--;
    pthread_mutex_unlock(&peers->lock);
    free(peer);
}

/* The thread that owns the connection sees a hang-up, and closes it. */
static void drop(struct peer *peer)
{
    peer->dropped = true;
    peer->peers->dropped++;
    shutdown(peer->fd, SHUT_RDWR);
}

void peers_drop_late(struct peers *peers)
{
    double now = clock_ms();
    pthread_mutex_lock(&peers->lock);
    for (struct peer *peer = TAILQ_FIRST(&peers->list); peer; peer = TAILQ_NEXT(peer, link))
        if (!peer->dropped && peer->deadline < now)
            drop(peer);
    pthread_mutex_unlock(&peers->lock);
}

void peers_drop_idlest(struct peers *peers)
{
    struct peer *idlest = NULL;
    pthread_mutex_lock(&peers->lock);
    for (struct peer *peer = TAILQ_FIRST(&peers->list); peer; peer = TAILQ_NEXT(peer, link))
        if (!peer->dropped && !peer->is_served && (!idlest || peer->deadline < idlest->deadline))
            idlest = peer;
    if (idlest)
        drop(idlest);
    pthread_mutex_unlock(&peers->lock);
}

static double transfer_ms(uint64_t size)
{
    return (double)size * 1e3 / PEER_SLOWEST_RATE;
}

void peer_expect(struct peer *peer, uint64_t size)
{
    peer->deadline = clock_ms() + peer->peers->patience_ms + transfer_ms(size);
}

void peer_received(struct peer *peer, size_t size)
{
    peer->deadline =
        fmin(peer->deadline + transfer_ms(size), clock_ms() + peer->peers->patience_ms);
}

void peer_serve(struct peer *peer)
{
    peer->is_served = true;
    peer->deadline = INFINITY;
}

void peer_rest(struct peer *peer)
{
    peer_expect(peer, 0);
    peer->is_served = false;
}

bool peer_has_gone(const struct peer *peer)
{
    return poll(&(struct pollfd){.fd = peer->fd, .events = POLLRDHUP}, 1, 0) > 0;
}
