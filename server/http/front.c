#include "server/http/front.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "renderer/base/numbers.h"
#include "server/http/handler.h"

enum {
    SHARD_COUNT = 16, /* so many replies can be written at once */
    CONNECTION_LIMIT = 4096,
    CLOSING_ALLOWANCE = 32,        /* connections that were dropped and are not yet closed */
    CONNECTION_MEMORY = 64 * 1024, /* holds a request's head */
    ACCEPT_BATCH = 64,
};

/* What the library's callbacks for one shard are given. */
struct shard_context {
    struct front *front;
    struct shard shard;
};

struct front {
    struct service *service;
    char *certificate, *key;
    unsigned connection_limit;
    unsigned shard_count;
    struct shard_context contexts[SHARD_COUNT];
    bool started;
    char start_fault[256]; /* the library's first message */
};

/* Once it runs, the library speaks only of clients' faults, and may quote their requests. */
__attribute__((format(printf, 2, 0))) static void
keep_start_fault(void *context, const char *format, va_list arguments)
{
    struct front *front = context;
    if (front->started || front->start_fault[0])
        return;
    vsnprintf(front->start_fault, sizeof front->start_fault, format, arguments);
    front->start_fault[strcspn(front->start_fault, "\n")] = '\0';
}

static void track_connection(void *context, struct MHD_Connection *connection, void **peer,
                             enum MHD_ConnectionNotificationCode code)
{
    struct shard_context *own = context;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        peer_remove(*peer);
        own->shard.connections--;
        return;
    }
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const struct sockaddr *address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    *peer = peers_add(&own->front->service->peers, fd, address);
}

static void *begin_request(void *context, const char *target, struct MHD_Connection *connection)
{
    struct shard_context *own = context;
    struct peer *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    struct exchange *exchange =
        peer ? exchange_create(own->front->service, &own->shard, connection, peer, target) : NULL;
    /* The text lies in the library's read buffer. An empty query keeps its parser out of it. */
    char *mark = strchr(target, '?');
    if (mark)
        mark[1] = '\0';
    return exchange;
}

static bool add_shard(struct front *front, struct error *err)
{
    struct service *service = front->service;
    struct shard_context *own = &front->contexts[front->shard_count];
    unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_USE_TURBO |
                     MHD_ALLOW_SUSPEND_RESUME | MHD_USE_ERROR_LOG | (front->key ? MHD_USE_TLS : 0);
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_CONNECTION_LIMIT, 2 * CONNECTION_LIMIT, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT,
         peers_silence_limit(&service->peers, service->listener.reach != LISTENER_UNIX), NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
        {front->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, front->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, front->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    own->front = front;
    struct MHD_Daemon *daemon = MHD_start_daemon(
        flags, 0, NULL, NULL, handler_advance, NULL, MHD_OPTION_EXTERNAL_LOGGER, keep_start_fault,
        front, MHD_OPTION_NOTIFY_CONNECTION, track_connection, own, MHD_OPTION_URI_LOG_CALLBACK,
        begin_request, own, MHD_OPTION_NOTIFY_COMPLETED, handler_complete, NULL, MHD_OPTION_ARRAY,
        options, MHD_OPTION_END);
    if (!daemon)
        return error_set(err, ERROR_SYSTEM, "cannot serve %s: %s",
                         front->key ? "HTTPS with this --tls-cert and --tls-key" : "HTTP",
                         front->start_fault);
    if (!shard_open(&own->shard, daemon, &service->workers, err)) {
        MHD_stop_daemon(daemon);
        return false;
    }
    front->shard_count++;
    return true;
}

static bool read_pem(const char *path, char **text, struct error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno(err, "cannot read %s", path);
    bool is_pem = getdelim(text, &(size_t){0}, '\0', file) > 0 && strstr(*text, "-----BEGIN ");
    fclose(file);
    return is_pem || error_set(err, ERROR_INVALID, "%s is not a PEM file", path);
}

/* Connections may have half of the descriptors, so that files can always be opened. */
static unsigned raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = max_u64(limit.rlim_cur, min_u64(limit.rlim_max, 2 * CONNECTION_LIMIT));
    setrlimit(RLIMIT_NOFILE, &limit);
    return (unsigned)min_u64(CONNECTION_LIMIT, limit.rlim_cur / 2);
}

struct front *front_start(struct service *service, const char *tls_cert, const char *tls_key,
                          struct error *err)
{
    struct front *front = calloc(1, sizeof *front);
    if (!front) {
        error_out_of_memory(err);
        return NULL;
    }
    front->service = service;
    front->connection_limit = raise_descriptor_limit();
    bool ok = !tls_key ||
              (read_pem(tls_cert, &front->certificate, err) && read_pem(tls_key, &front->key, err));
    ok = ok && workers_start(&service->workers, err);
    while (ok && front->shard_count < SHARD_COUNT)
        ok = add_shard(front, err);
    front->started = true;
    if (ok)
        return front;
    front_stop(front);
    return NULL;
}

/* Also gives the number of all connections. */
static struct shard *quietest_shard(struct front *front, unsigned *open)
{
    struct shard *quietest = &front->contexts[0].shard;
    *open = 0;
    for (unsigned i = 0; i < front->shard_count; i++) {
        struct shard *shard = &front->contexts[i].shard;
        *open += shard->connections;
        if (shard->connections < quietest->connections)
            quietest = shard;
    }
    return quietest;
}

bool front_accept(struct front *front)
{
    for (int taken = 0; taken < ACCEPT_BATCH; taken++) {
        unsigned open;
        struct shard *shard = quietest_shard(front, &open);
        bool has_room = open < front->connection_limit + CLOSING_ALLOWANCE;
        struct sockaddr_storage address = {0};
        socklen_t size = sizeof address;
        int fd = has_room ? accept4(front->service->listener.fd, (struct sockaddr *)&address, &size,
                                    SOCK_CLOEXEC | SOCK_NONBLOCK)
                          : -1;
        if (has_room && fd < 0 && (errno == EAGAIN || errno == ECONNABORTED))
            break;
        if (fd < 0 || open >= front->connection_limit)
            peers_drop_idlest(&front->service->peers);
        if (fd < 0)
            return false;
        shard_add(shard, fd, (struct sockaddr *)&address, size);
    }
    return true;
}

void front_keep_time(struct front *front)
{
    peers_drop_late(&front->service->peers);
    for (unsigned i = 0; i < front->shard_count; i++)
        shard_keep_time(&front->contexts[i].shard);
}

/* The library aborts if it is stopped while a connection is suspended. */
void front_stop(struct front *front)
{
    if (!front)
        return;
    for (unsigned i = 0; i < front->shard_count; i++)
        shard_close(&front->contexts[i].shard);
    workers_stop(&front->service->workers);
    for (unsigned i = 0; i < front->shard_count; i++)
        MHD_stop_daemon(front->contexts[i].shard.daemon);
    free(front->certificate);
    free(front->key);
    free(front);
}
