/* The daemon: everything behind `relightd serve`. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "renderer/base/error.h"

#define SERVER_DEFAULT_LISTEN "127.0.0.1:8470"

/* Text is NULL, and numbers are 0, where an option was not given: that takes the default. */
struct server_config {
    const char *const *paths; /* PATH or NAME:PATH */
    size_t path_count;
    const char *listen; /* HOST:PORT or unix:PATH; a socket passed by the supervisor wins */
    const char *device;
    const char *token_file;
    bool no_auth;
    const char *data; /* the folder for uploads */
    uint64_t max_upload;
    uint64_t max_data;
    uint64_t max_user_data;
    uint64_t gpu_memory;
    uint64_t load_memory;
    const char *cors; /* origins separated by commas, or "*" */
    const char *tls_cert;
    const char *tls_key;
    unsigned timeout; /* seconds that a peer may stall, or a request wait; 30 by default */
};

/* Serves until SIGTERM or SIGINT, drains, and returns true. Call it before starting any thread.
 * Fails with ERROR_INVALID for a wrong option, and with ERROR_DEVICE when the device is lost. */
bool server_run(const struct server_config *config, struct error *err);
