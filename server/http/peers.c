#include "server/http/peers.h"

#include <linux/tcp.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

/* A reader's kernel takes more only when a sixteenth of its buffer, of up to 6 MiB, is free. The
 * time that reading can earn at once must cover such a step. */
enum { PEER_READ_CREDIT = 512 * 1024 };

/* A Unix socket holds 208 KiB, and takes more only when three quarters of that have been read. */
enum { UNIX_SOCKET_STEP = 160 * 1024 };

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
    *peer = (struct peer){
        .peers = peers, .fd = fd, .address = "unix", .is_tcp = address->sa_family != AF_UNIX};
    if (peer->is_tcp)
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

static double transfer_ms(uint64_t size)
{
    return (double)size * 1e3 / PEER_SLOWEST_RATE;
}

/* The kernel takes megabytes of a reply at once, so only its count of acknowledged bytes shows a
 * slow reader's progress. What was read since the last look earns time. */
static bool earns_time_by_reading(struct peer *peer, double now)
{
    struct tcp_info info;
    if (!peer->is_tcp ||
        getsockopt(peer->fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0)
        return false;
    uint64_t size = info.tcpi_bytes_acked - peer->acknowledged;
    peer->acknowledged = info.tcpi_bytes_acked;
    double deadline = peer->deadline;
    double extended = deadline + transfer_ms(min_u64(size, PEER_READ_CREDIT));
    if (extended < now || (info.tcpi_notsent_bytes == 0 && info.tcpi_unacked == 0))
        return false;
    /* The connection's own thread may have set a new one meanwhile. */
    atomic_compare_exchange_strong(&peer->deadline, &deadline, extended);
    return true;
}

void peers_drop_late(struct peers *peers)
{
    double now = clock_ms();
    pthread_mutex_lock(&peers->lock);
    for (struct peer *peer = TAILQ_FIRST(&peers->list); peer; peer = TAILQ_NEXT(peer, link))
        if (!peer->dropped && peer->deadline < now && !earns_time_by_reading(peer, now))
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

unsigned peers_silence_limit(const struct peers *peers, bool is_tcp)
{
    return is_tcp ? 0 : (unsigned)((peers->patience_ms + transfer_ms(UNIX_SOCKET_STEP)) / 1e3);
}

void peer_expect(struct peer *peer, uint64_t size)
{
    peer->deadline = clock_ms() + peer->peers->patience_ms + (peer->is_tcp ? 0 : transfer_ms(size));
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
