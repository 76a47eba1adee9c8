#include "tests/bench/process.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

enum { ARGUMENT_LIMIT = 24, LOG_TAIL = 600 };

/* Returns the child's standard output, or NULL. */
static FILE *spawn(const struct bench *bench, const char *const *arguments, const char *log,
                   pid_t *pid, struct error *err)
{
    char *line[ARGUMENT_LIMIT] = {(char *)bench->program};
    for (size_t i = 0; arguments[i]; i++)
        line[i + 1] = (char *)arguments[i];
    struct path log_path = bench_path(bench, log);
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0 || (*pid = fork()) < 0) {
        error_set_errno(err, "cannot start %s", bench->program);
        return NULL;
    }
    if (*pid == 0) {
        /* No daemon outlives a benchmark that is killed. */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(output[1], STDOUT_FILENO);
        dup2(open(log_path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
        execv(line[0], line);
        perror(line[0]);
        _exit(EXIT_FAILURE);
    }
    close(output[1]);
    return fdopen(output[0], "r");
}

static bool fail_with_log(const struct bench *bench, const char *log, struct error *err)
{
    char tail[LOG_TAIL + 1] = "";
    FILE *file = fopen(bench_path(bench, log).text, "re");
    if (file) {
        fseek(file, -LOG_TAIL, SEEK_END); /* stays at the start of a shorter log */
        tail[fread(tail, 1, LOG_TAIL, file)] = '\0';
        fclose(file);
    }
    return error_set(err, ERROR_SYSTEM, "relightd failed:\n%s", tail);
}

bool command_run(const struct bench *bench, const char *const *arguments, struct error *err)
{
    pid_t pid = 0;
    FILE *output = spawn(bench, arguments, "command.log", &pid, err);
    if (!output)
        return false;
    static char sink[MIB];
    while (read(fileno(output), sink, sizeof sink) > 0)
        continue;
    fclose(output);
    int status = -1;
    waitpid(pid, &status, 0);
    return status == 0 || fail_with_log(bench, "command.log", err);
}

bool daemon_start(const struct bench *bench, const char *const *arguments, struct daemon *daemon,
                  struct error *err)
{
    *daemon = (struct daemon){.started = clock_ms()};
    FILE *output = spawn(bench, arguments, "daemon.log", &daemon->pid, err);
    if (!output)
        return false;
    char line[256];
    const char *port = fgets(line, sizeof line, output) ? strrchr(line, ':') : NULL;
    fclose(output);
    if (!port)
        return fail_with_log(bench, "daemon.log", err);
    daemon->port = (uint16_t)strtoul(port + 1, NULL, 10);
    daemon->ready_ms = clock_ms() - daemon->started;
    return true;
}

void daemon_stop(struct daemon *daemon)
{
    if (daemon->pid > 0) {
        kill(daemon->pid, SIGTERM);
        waitpid(daemon->pid, NULL, 0);
    }
    daemon->pid = 0;
}

double daemon_cpu_ms(const struct daemon *daemon)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(daemon->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return NAN;
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec * 1e-6;
}

void daemon_await_quiet(const struct daemon *daemon)
{
    enum { WINDOW_MS = 250, QUIET_CPU_MS = 25, PATIENCE_MS = 30000 };
    double end = clock_ms() + PATIENCE_MS, before;
    do {
        before = daemon_cpu_ms(daemon);
        usleep(WINDOW_MS * 1000);
    } while (daemon_cpu_ms(daemon) - before > QUIET_CPU_MS && clock_ms() < end);
}

double daemon_peak_memory_bytes(const struct daemon *daemon)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/status", (int)daemon->pid);
    FILE *status = fopen(text, "re");
    if (!status)
        return NAN;
    double peak = NAN;
    while (fgets(text, sizeof text, status)) {
        if (strncmp(text, "VmHWM:", 6) == 0)
            peak = strtod(text + 6, NULL) * KIB;
    }
    fclose(status);
    return peak;
}
