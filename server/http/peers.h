/* The open connections and their deadlines. libmicrohttpd times only silence, so a peer that
 * trickles would hold its connection for ever. Every function is thread safe. */
#pragma once

#include "server/http/listener.h"
#include "server/schedule/scheduler.h"

/* Bytes a second. A body that moves more slowly, either way, runs out of time. */
enum { PEER_SLOWEST_RATE = 16 * 1024 };

struct peer {
    struct peers *peers;
    int fd;
    bool is_tcp;
    uint64_t acknowledged; /* bytes sent to it, when its deadline last passed */
    char address[HOST_TEXT_SIZE];
    struct account account;
    _Atomic double deadline; /* by clock_ms; infinite while the server is at work */
    atomic_bool is_served;   /* work has begun on its request */
    atomic_bool dropped;
    TAILQ_ENTRY(peer) link;
};

struct peers {
    pthread_mutex_t lock;
    TAILQ_HEAD(peer_list, peer) list;
    atomic_uint count;
    atomic_uint_fast64_t dropped;
    double patience_ms;
};

void peers_init(struct peers *peers, double patience_ms);
/* NULL if memory ran out. Remove a peer before its socket is closed. */
struct peer *peers_add(struct peers *peers, int fd, const struct sockaddr *address);
void peer_remove(struct peer *peer);

void peers_drop_late(struct peers *peers);
/* Makes room: of the peers that are not being served, drops the one with the least time left. */
void peers_drop_idlest(struct peers *peers);

/* Seconds for libmicrohttpd's own time-out, which notices a stalled reader where TCP cannot; 0 for
 * none. */
unsigned peers_silence_limit(const struct peers *peers, bool is_tcp);

/* Starts the clock for a request's head, or for sending `size` bytes. */
void peer_expect(struct peer *peer, uint64_t size);
/* Bytes of a body earn time. */
void peer_received(struct peer *peer, size_t size);
/* Stops the clock. */
void peer_serve(struct peer *peer);
/* Waits for its next request. */
void peer_rest(struct peer *peer);

/* Also true of a peer that has only shut down its sending side: the two look alike. */
bool peer_has_gone(const struct peer *peer);
