#include "tests/support/daemon.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "tests/support/scratch.h"

enum { PATIENCE_MS = 60 * 1000, PASSED_FD = 3 };

const char *test_program_folder(void)
{
    static char path[PATH_MAX];
    if (!path[0]) {
        cr_assert_not_null(realpath("/proc/self/exe", path));
        dirname(path);
    }
    return path;
}

const char *daemon_program(void)
{
    const char *program = getenv("RELIGHTD");
    return program ? program : scratch_text("%s/../relightd", test_program_folder());
}

/* A shell sets LISTEN_PID, which only the child can know. */
static void exec_daemon(const struct daemon_options *options, const char *program)
{
    const char *words[COUNT_OF(options->env) + COUNT_OF(options->args) + 8];
    size_t count = 0;
    words[count++] = "sh";
    words[count++] = "-c";
    words[count++] = options->passed_socket ? "exec env LISTEN_FDS=1 LISTEN_PID=$$ \"$0\" \"$@\""
                                            : "exec env \"$0\" \"$@\"";
    words[count++] = "RELIGHTD_LISTEN=127.0.0.1:0";
    words[count++] = scratch_text("XDG_STATE_HOME=%s", scratch_path("state"));
    for (const char *const *word = options->env; *word; word++)
        words[count++] = *word;
    words[count++] = program;
    words[count++] = "serve";
    for (const char *const *word = options->args; *word; word++)
        words[count++] = *word;
    words[count] = NULL;
    execv("/bin/sh", (char *const *)words);
}

static FILE *spawn(struct daemon *daemon, const struct daemon_options *options)
{
    const char *program = daemon_program();
    int output[2];
    int log = open(daemon->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    cr_assert(log >= 0 && pipe2(output, O_CLOEXEC) == 0);
    daemon->pid = fork();
    cr_assert_geq(daemon->pid, 0);
    if (daemon->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(output[1], STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        if (options->passed_socket)
            fcntl(dup2(options->passed_socket, PASSED_FD), F_SETFD, 0);
        exec_daemon(options, program);
        _exit(127);
    }
    close(log);
    close(output[1]);
    return fdopen(output[0], "r");
}

static void read_address(struct daemon *daemon, const char *line)
{
    struct endpoint *address = &daemon->address;
    if (sscanf(line, "listening on unix:%107s", address->socket) == 1) {
        snprintf(address->url, sizeof address->url, "http://localhost");
    } else {
        cr_assert_eq(sscanf(line, "listening on %127s", address->url), 1, "it printed: %s", line);
        *strrchr(address->url, '/') = '\0';
        daemon->port = (int)strtol(strrchr(address->url, ':') + 1, NULL, 10);
    }
    FILE *token = fopen(scratch_path("state/relightd/token"), "r");
    if (token) {
        cr_assert_eq(fscanf(token, "%127s", address->token), 1);
        fclose(token);
    }
}

bool daemon_try_start(struct daemon *daemon, struct daemon_options options)
{
    static int started;
    *daemon = (struct daemon){.log_path = scratch_path(scratch_text("daemon-%d.log", ++started))};
    FILE *output = spawn(daemon, &options);
    char line[256];
    bool listens = fgets(line, sizeof line, output) != NULL;
    fclose(output);
    if (listens) {
        read_address(daemon, line);
        daemon->http = http_open(&daemon->address);
    }
    return listens;
}

void daemon_start(struct daemon *daemon, struct daemon_options options)
{
    cr_assert(daemon_try_start(daemon, options), "it did not start:\n%s", daemon_log(daemon));
}

int daemon_wait(struct daemon *daemon)
{
    int status;
    cr_assert_eq(waitpid(daemon->pid, &status, 0), daemon->pid);
    http_close(daemon->http);
    daemon->http = NULL;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void daemon_stop(struct daemon *daemon)
{
    kill(daemon->pid, SIGTERM);
    int status = daemon_wait(daemon);
    const char *log = status == 0 ? "" : daemon_log(daemon);
    cr_assert_eq(status, 0, "it exited with %d:\n%s", status,
                 log + strlen(log) - min_u64(strlen(log), 12000));
}

const char *daemon_log(struct daemon *daemon)
{
    return scratch_read(daemon->log_path, NULL);
}

double daemon_metric(struct daemon *daemon, const char *sample)
{
    const struct http_reply *reply = http_get(daemon->http, "/metrics");
    cr_assert_eq(reply->status, 200);
    char start[256];
    snprintf(start, sizeof start, "\n%s ", sample);
    const char *line = strstr(reply->text, start);
    return line ? strtod(line + strlen(start), NULL) : 0;
}

void daemon_await_metric(struct daemon *daemon, const char *sample, double least, double most)
{
    double deadline = clock_ms() + PATIENCE_MS;
    for (double value; (value = daemon_metric(daemon, sample)) < least || value > most;) {
        cr_assert_lt(clock_ms(), deadline, "%s stayed at %g", sample, value);
        usleep(10 * 1000);
    }
}
