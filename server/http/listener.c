#include "server/http/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

enum { FIRST_PASSED_FD = 3, SOCKET_FLAGS = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK };

static long environment_number(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static bool inherit(struct listener *listener, struct error *err)
{
    int listening = 0;
    socklen_t size = sizeof listening;
    getsockopt(FIRST_PASSED_FD, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size);
    if (environment_number("LISTEN_FDS") != 1 || !listening)
        return error_set(err, ERROR_INVALID,
                         "socket activation must pass one listening socket, with Accept=no");
    listener->fd = FIRST_PASSED_FD;
    listener->inherited = true;
    fcntl(listener->fd, F_SETFD, FD_CLOEXEC);
    fcntl(listener->fd, F_SETFL, O_NONBLOCK);
    return true;
}

static bool listen_at(struct listener *listener, const struct sockaddr *address, socklen_t size)
{
    int fd = socket(address->sa_family, SOCKET_FLAGS, 0);
    if (fd < 0)
        return false;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address->sa_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, address, size) == 0 && listen(fd, SOMAXCONN) == 0) {
        listener->fd = fd;
        return true;
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return false;
}

/* A killed daemon leaves its socket file behind. Anything else at that path stays. */
static void remove_if_stale(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCKET_FLAGS, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        unlink(address->sun_path);
    close(probe);
}

static bool open_unix(struct listener *listener, const char *path, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address.sun_path)
        return error_set(err, ERROR_INVALID, "--listen: a socket's path has 1 to %zu bytes",
                         sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path) + 1);
    remove_if_stale(&address);
    return listen_at(listener, (struct sockaddr *)&address, sizeof address) ||
           error_set_errno(err, "cannot listen on %s", path);
}

static bool is_port(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && !text[digits] && strtoul(text, NULL, 10) <= 65535;
}

static bool open_tcp(struct listener *listener, const char *address, struct error *err)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || colon - address >= NI_MAXHOST || !is_port(colon + 1))
        return error_set(err, ERROR_INVALID,
                         "--listen takes HOST:PORT, such as 127.0.0.1:8470, or unix:PATH; not '%s'",
                         address);
    char host[NI_MAXHOST];
    int brackets = address[0] == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);

    struct addrinfo *found;
    int status =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return error_set(err, ERROR_INVALID, "--listen: %s: %s", host, gai_strerror(status));
    /* A port in use ends the search: a second daemon must not settle on the name's other address.
     */
    for (struct addrinfo *at = found; at; at = at->ai_next)
        if (listen_at(listener, at->ai_addr, at->ai_addrlen) || errno == EADDRINUSE)
            break;
    if (listener->fd < 0)
        error_set_errno(err, "cannot listen on %s (--listen chooses another address)", address);
    freeaddrinfo(found);
    return listener->fd >= 0;
}

static void describe(struct listener *listener)
{
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in6 internet;
    } address = {.local = {0}};
    socklen_t size = sizeof address;
    getsockname(listener->fd, &address.any, &size);
    if (address.any.sa_family == AF_UNIX) {
        listener->reach = LISTENER_UNIX;
        memcpy(listener->path, address.local.sun_path, sizeof address.local.sun_path);
        return;
    }
    char host[HOST_TEXT_SIZE - 2] = "";
    getnameinfo(&address.any, size, host, sizeof host, listener->port, sizeof listener->port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->host, sizeof listener->host, strchr(host, ':') ? "[%s]" : "%s", host);
    bool is_loopback = strncmp(host, "127.", 4) == 0 || strcmp(host, "::1") == 0;
    listener->reach = is_loopback ? LISTENER_LOOPBACK : LISTENER_NETWORK;
}

bool listener_open(struct listener *listener, const char *address, struct error *err)
{
    *listener = (struct listener){.fd = -1};
    bool opened;
    if (environment_number("LISTEN_PID") == getpid())
        opened = inherit(listener, err);
    else if (strncmp(address, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0)
        opened = open_unix(listener, address + strlen(UNIX_PREFIX), err);
    else
        opened = open_tcp(listener, address, err);
    if (!opened)
        return false;
    describe(listener);
    /* Loopback has no congestion, and BBR's pacing would add a fifth to a large reply's transfer.
     */
    if (listener->reach == LISTENER_LOOPBACK)
        setsockopt(listener->fd, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
    return true;
}

void listener_close(struct listener *listener)
{
    if (listener->fd < 0)
        return;
    if (listener->reach == LISTENER_UNIX && !listener->inherited)
        unlink(listener->path);
    close(listener->fd);
    listener->fd = -1;
}
