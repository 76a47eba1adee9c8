/* Runs the real daemon for a test: $RELIGHTD, or the relightd built beside the test program. Every
 * function asserts, and a daemon never outlives its test. */
#pragma once

#include <sys/types.h>

#include "tests/support/http.h"

/* Both lists end at the first NULL. */
struct daemon_options {
    const char *args[16]; /* after "serve"; without --listen among them it gets port 0 */
    const char *env[8];   /* NAME=VALUE */
    int passed_socket;    /* unless 0, handed over as systemd would */
};

struct daemon {
    pid_t pid;
    int port;                /* 0 on a Unix socket */
    struct endpoint address; /* with the generated token, if there is one */
    struct http *http;       /* a client for the test's own thread */
    const char *log_path;
};

/* Returns once it is listening. */
void daemon_start(struct daemon *daemon, struct daemon_options options);
/* The same, but false if it exits first: then call daemon_wait. */
bool daemon_try_start(struct daemon *daemon, struct daemon_options options);
/* Sends SIGTERM and asserts a clean exit, which under a sanitizer means no leak. */
void daemon_stop(struct daemon *daemon);
/* Gives the exit status, or 128 plus the signal. */
int daemon_wait(struct daemon *daemon);

/* Its standard error so far. Also works after it has exited. */
const char *daemon_log(struct daemon *daemon);
/* One sample of /metrics, such as `relightd_lanes`; 0 if it is absent. */
double daemon_metric(struct daemon *daemon, const char *sample);
/* Waits until the sample is within these bounds. */
void daemon_await_metric(struct daemon *daemon, const char *sample, double least, double most);

/* The executable that daemon_start runs. */
const char *daemon_program(void);
/* The folder that holds the test program. */
const char *test_program_folder(void);
