/* Runs real HAProxy or nginx on a configuration from deploy/, in which only addresses and paths are
 * changed. It listens on a Unix socket, and never outlives its test. */
#pragma once

#include "tests/support/daemon.h"

#define PROXY_TOKEN "a-secret-for-no-log"

struct proxy {
    pid_t pid;
    struct endpoint address; /* with PROXY_TOKEN */
    struct http *http;
    const char *log_path; /* everything that it logs */
};

/* Starts a daemon that lets in PROXY_TOKEN as the user "ada", and serves the scratch folder's
 * "scenes/0 é.splat" and so on. */
void backend_start(struct daemon *daemon, unsigned scene_count);

void haproxy_start(struct proxy *proxy, const struct daemon daemons[3]);
/* The address includes the sub-path. */
void nginx_start(struct proxy *proxy, const struct daemon *daemon);
/* Returns its log. */
const char *proxy_stop(struct proxy *proxy);

const char *text_repeated(const char *text, size_t times);

/* Asserts that the proxy gives the status and body that the daemon gives directly. */
void assert_passed_through(struct proxy *proxy, struct daemon *daemon, struct http_request request,
                           int status);
/* Uploads a scene larger than any of the proxy's buffers, renders it and deletes it. */
void assert_upload_passes(struct proxy *proxy);
