/* The listening socket: TCP, Unix, or one that the supervisor has passed. */
#pragma once

#include <netdb.h>
#include <sys/un.h>

#include "renderer/base/error.h"

enum { HOST_TEXT_SIZE = 64 };

struct listener {
    int fd; /* non-blocking; -1 once closed */
    enum { LISTENER_LOOPBACK, LISTENER_NETWORK, LISTENER_UNIX } reach;
    bool inherited;
    char host[HOST_TEXT_SIZE]; /* numeric; IPv6 in brackets */
    char port[NI_MAXSERV];
    char path[sizeof((struct sockaddr_un *)0)->sun_path + 1];
};

/* `address` is HOST:PORT or unix:PATH. A socket passed by LISTEN_FDS wins over it. */
bool listener_open(struct listener *listener, const char *address, struct error *err);
/* Removes a socket file that listener_open made. May be called twice. */
void listener_close(struct listener *listener);
