#include "server/server.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "server/http/access.h"
#include "server/http/own_token.h"
#include "server/log.h"
#include "server/loop.h"
#include "server/version.h"

enum { DEFAULT_TIMEOUT_SECONDS = 30 };

struct server {
    const struct server_config *config;
    struct service service;
    struct front *front;
    struct job further_warm_up;
    int signal_fd;
    char token_path[PATH_MAX]; /* empty unless the token is a generated one */
};

static bool check_config(const struct server_config *config, struct error *err)
{
    if (config->no_auth && config->token_file)
        return error_set(err, ERROR_INVALID, "--no-auth and --token-file conflict; give one");
    if (!config->tls_cert != !config->tls_key)
        return error_set(err, ERROR_INVALID, "--tls-cert and --tls-key go together; give both");
    if (config->max_upload > UPLOAD_LIMIT)
        return error_set(err, ERROR_INVALID, "--max-upload can be at most 16G");
    if (!config->data && (config->max_upload || config->max_data || config->max_user_data))
        log_message(LOG_LEVEL_WARNING, "uploads stay off, whatever their limits, without --data");
    return access_check_cors_option(config->cors, err);
}

/* By default a reply of a megabyte is mapped, faulted in page by page and unmapped again, which
 * takes longer than drawing it. Few arenas keep that many threads from each hoarding memory. */
static void keep_reply_buffers(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 256 * MIB);
    mallopt(M_ARENA_MAX, 1);
}

/* Threads inherit the mask, so the signals reach only the descriptor. */
static int catch_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* an upload past `ulimit -f` is then an error */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_DFL) /* not nohup's */
        sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    return signalfd(-1, &stops, SFD_CLOEXEC);
}

/* Tests on loopback may pick a token such as "test"; a server on a network may not. */
static bool check_token_strength(const struct users *users, bool is_exposed, struct error *err)
{
    if (!users->has_short_token)
        return true;
    struct error fault;
    error_set(&fault, ERROR_INVALID,
              "--token-file holds a token of under %d characters, which can be guessed; "
              "`openssl rand -hex 16` makes a good one",
              SAFE_TOKEN_LENGTH);
    if (is_exposed)
        *err = fault;
    else
        log_message(LOG_LEVEL_WARNING, "%s", fault.message);
    return !is_exposed;
}

static bool admit_users(struct server *server, struct error *err)
{
    const struct server_config *config = server->config;
    struct users *users = &server->service.users;
    bool is_exposed = server->service.listener.reach == LISTENER_NETWORK;
    if (config->token_file)
        return users_read(users, config->token_file, err) &&
               check_token_strength(users, is_exposed, err);
    if (!config->no_auth && (config->path_count > 0 || config->data || is_exposed))
        return own_token_file(server->token_path, err) &&
               users_read(users, server->token_path, err);
    if (is_exposed)
        log_message(LOG_LEVEL_WARNING, "--no-auth: anyone who reaches this address gets in");
    return users_open(users, err);
}

static void log_load(void *context, const char *id, double ms, const struct error *err)
{
    (void)context;
    if (err)
        log_message(LOG_LEVEL_WARNING, "cannot load %s: %s", id, err->message);
    else
        log_message(LOG_LEVEL_INFO, "loaded %s in %.0f ms", id, ms);
}

/* The first scene is read while the device is being opened. */
static bool open_catalog(struct server *server, struct error *err)
{
    const struct server_config *config = server->config;
    struct catalog_options options = {.paths = config->paths,
                                      .path_count = config->path_count,
                                      .data = config->data,
                                      .max_upload = config->max_upload,
                                      .max_data = config->max_data,
                                      .max_user_data = config->max_user_data,
                                      .load_memory = config->load_memory,
                                      .has_several_users = server->service.users.count > 1,
                                      .leaves_room_for_frames = true,
                                      .on_load = log_load};
    server->service.catalog = catalog_create(&options, err);
    if (!server->service.catalog)
        return false;
    catalog_prefetch(server->service.catalog, &(struct catalog_query){0});
    catalog_prefetch_lists(server->service.catalog);
    return true;
}

/* While the first scene is being uploaded it cannot give up its memory. Afterwards it can. */
static bool warm_up(struct service *service, struct error *err)
{
    if (renderer_warm_up(service->renderer, err))
        return true;
    if (err->kind != ERROR_MEMORY)
        return false;
    struct catalog_hold hold;
    catalog_acquire_wait(service->catalog, &(struct catalog_query){0}, NULL, &hold, err);
    catalog_release(service->catalog, &hold);
    return renderer_warm_up(service->renderer, err);
}

static void warm_up_further(void *context)
{
    struct service *service = context;
    struct error err;
    if (!renderer_warm_up_further(service->renderer, &service->scheduler.gates[RESOURCE_GPU].closed,
                                  &err))
        log_message(LOG_LEVEL_WARNING, "cannot build shaders ahead: %s", err.message);
}

static bool open_device(struct server *server, struct error *err)
{
    struct service *service = &server->service;
    struct gpu_options options = {.device = server->config->device,
                                  .memory_budget = server->config->gpu_memory,
                                  .reclaim = catalog_reclaim,
                                  .context = service->catalog};
    service->renderer = renderer_create(&options, err);
    if (!service->renderer)
        return false;
    catalog_attach(service->catalog, service->renderer);

    struct renderer_status status = renderer_status(service->renderer);
    log_message(LOG_LEVEL_INFO, "relightd %s on %s, with a budget of %llu MiB", RELIGHTD_VERSION,
                status.device->name, (unsigned long long)(status.device->memory_budget / MIB));
    if (status.device->is_cpu && !options.device)
        log_message(LOG_LEVEL_WARNING,
                    "no GPU was found: rendering on the CPU, which is far slower");
    scheduler_init(&service->scheduler, status.concurrency, service->peers.patience_ms);
    return warm_up(service, err);
}

static void announce(const struct server *server)
{
    const struct listener *listener = &server->service.listener;
    char address[sizeof listener->path + 8];
    if (listener->reach == LISTENER_UNIX)
        snprintf(address, sizeof address, "unix:%s", listener->path);
    else
        snprintf(address, sizeof address, "%s://%s:%s/", server->config->tls_key ? "https" : "http",
                 listener->host, listener->port);
    if (server->token_path[0])
        log_message(LOG_LEVEL_INFO, "the token is in %s", server->token_path);
    printf("listening on %s\n", address);
    if (server->token_path[0] && listener->reach != LISTENER_UNIX && isatty(STDOUT_FILENO))
        printf("open %s#token=%s\n", address, server->service.users.credentials[0].token);
    fflush(stdout);
}

/* What fails soonest comes first: the device takes the longest. */
static bool start(struct server *server, struct error *err)
{
    const struct server_config *config = server->config;
    struct service *service = &server->service;
    service->cors = config->cors;
    service->takes_uploads = config->data != NULL;
    peers_init(&service->peers,
               1e3 * (config->timeout ? config->timeout : DEFAULT_TIMEOUT_SECONDS));
    if (!listener_open(&service->listener, config->listen ? config->listen : SERVER_DEFAULT_LISTEN,
                       err))
        return false;
    if (server->signal_fd < 0 || service->wake_fd < 0 ||
        getentropy(&service->instance, sizeof service->instance) != 0)
        return error_set_errno(err, "cannot start");
    server->front = front_start(service, config->tls_cert, config->tls_key, err);
    return server->front && admit_users(server, err) && open_catalog(server, err) &&
           open_device(server, err);
}

static void stop(struct server *server)
{
    struct service *service = &server->service;
    listener_close(&service->listener);
    front_stop(server->front);
    catalog_destroy(service->catalog);
    renderer_destroy(service->renderer);
    users_free(&service->users);
    close(service->wake_fd);
    close(server->signal_fd);
}

bool server_run(const struct server_config *config, struct error *err)
{
    keep_reply_buffers();
    struct server *server = calloc(1, sizeof *server);
    if (!server)
        return error_out_of_memory(err);
    server->config = config;
    server->service.listener.fd = -1;
    server->signal_fd = catch_signals();
    server->service.wake_fd = eventfd(0, EFD_CLOEXEC);
    log_start();

    bool served = check_config(config, err) && start(server, err);
    if (served) {
        announce(server);
        /* A CPU device has no cores to spare for it. */
        server->further_warm_up = (struct job){.run = warm_up_further, .context = &server->service};
        if (!renderer_device(server->service.renderer)->is_cpu)
            workers_post(&server->service.workers, &server->further_warm_up);
        loop_run(&server->service, server->front, server->signal_fd);
        if (server->service.state == SERVICE_DEVICE_LOST)
            served =
                error_set(err, ERROR_DEVICE, "the device was lost; only a restart recovers it");
    }
    stop(server);
    log_stop();
    free(server);
    return served;
}
