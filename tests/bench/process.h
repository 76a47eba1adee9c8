/* Runs of relightd. Their standard error goes to a log, whose end is quoted if they fail. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "tests/bench/bench.h"

/* `arguments` ends with NULL and lacks the program. Standard output is read and dropped. */
bool command_run(const struct bench *bench, const char *const *arguments, struct error *err);

struct daemon {
    pid_t pid;
    uint16_t port;
    double started; /* clock_ms() */
    double ready_ms;
};

bool daemon_start(const struct bench *bench, const char *const *arguments, struct daemon *daemon,
                  struct error *err);
/* Accepts one that did not start. */
void daemon_stop(struct daemon *daemon);

double daemon_cpu_ms(const struct daemon *daemon);
/* On a card the daemon goes on building shaders once it is ready. Waits up to 30 s for it to
 * use under a tenth of a core. */
void daemon_await_quiet(const struct daemon *daemon);
double daemon_peak_memory_bytes(const struct daemon *daemon);
