/* One instance of libmicrohttpd, with some of the connections. It has no thread of its own:
 * whichever worker has business with it runs it, one at a time, and never blocks while doing so. */
#pragma once

#include <microhttpd.h>

#include "server/schedule/workers.h"

struct shard {
    struct workers *workers;
    struct MHD_Daemon *daemon;
    int epoll_fd;
    atomic_uint connections; /* the library's notice of a close must lower it */
    _Atomic double due;      /* when the library next has a time-out to keep, by clock_ms */
    atomic_bool has_resumed; /* a connection has, since the library last started to run */
    struct job service;

    pthread_mutex_t lock; /* guards the library, and the rest */
    struct job_list deferred;
    bool closed;
};

/* `daemon` uses external epoll, and becomes the shard's only on success. */
bool shard_open(struct shard *shard, struct MHD_Daemon *daemon, struct workers *workers,
                struct error *err);
/* No callback of the library runs after this, until it is stopped. */
void shard_close(struct shard *shard);

/* Takes over the socket, and closes it if memory has run out. */
void shard_add(struct shard *shard, int fd, const struct sockaddr *address, socklen_t size);
/* Call now and then. */
void shard_keep_time(struct shard *shard);

/* For the library's handler. The job runs once the shard has been let go, as a rule on this same
 * thread, and must end with shard_resume. */
void shard_suspend(struct shard *shard, struct MHD_Connection *connection, struct job *job);
/* As a rule the reply is sent, and the request is over, before this returns. */
void shard_resume(struct shard *shard, struct MHD_Connection *connection);
