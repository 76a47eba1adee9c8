/* relightd-bench: starts the real daemon and times it over loopback. */
#include <getopt.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "renderer/params/params.h"
#include "tests/bench/rows.h"

enum { EXIT_USAGE = 2 };

static const char legend[] =
    "Times are milliseconds: the median of the views' medians, and p99 over all samples. splat "
    "and\n"
    "shade are GPU time; encode includes the host's part; request runs from the client's first "
    "byte\n"
    "to its last. frames/s and the daemon's cores are with all clients at once. Under some rows "
    "is\n"
    "the GPU time by pass, from a run of its own, since timing each pass slows the frame.\n";

static void print_help(void)
{
    printf("Usage: relightd-bench [OPTIONS] [SCENE...]\n\n"
           "Each SCENE is a file or a scene's folder; with none, the built-in materials scene is "
           "used.\n"
           "The first is also the object that is moved over each.\n"
           "The daemon's RELIGHTD_ variables apply, such as RELIGHTD_DEVICE=cpu.\n\n"
           "  --rows A,B       only these rows; * matches anything\n"
           "  --size WxH       for rows with no size of their own (1920x1080)\n"
           "  --seconds S      the length of each measurement (0.4)\n"
           "  --clients N      for frames/s (16)\n"
           "  --command-line   also time each row's request through relightd render\n"
           "  --program FILE   the relightd to run (the one beside this program)\n\n"
           "%s\nRows:\n",
           legend);
    rows_describe(stdout);
}

/* Reads a number from `*text` that is followed by `after`, and moves past both. */
static bool read_number(const char **text, char after, double least, double most, double *value)
{
    char *end = NULL;
    *value = strtod(*text, &end);
    *text = end + 1;
    return *end == after && *value >= least && *value <= most;
}

static bool set_option(struct bench *bench, int option, const char *text, struct error *err)
{
    double first = 0, second = 0;
    switch (option) {
    case 'r':
        bench->rows = text;
        return true;
    case 'l':
        bench->runs_commands = true;
        return true;
    case 'p':
        snprintf(bench->program, sizeof bench->program, "%s", text);
        return true;
    case 's':
        if (!read_number(&text, 'x', 1, FRAME_SIDE_LIMIT, &first) ||
            !read_number(&text, '\0', 1, FRAME_SIDE_LIMIT, &second))
            return error_set(err, ERROR_INVALID, "--size is WxH, each from 1 to %d",
                             FRAME_SIDE_LIMIT);
        bench->size = (struct size){(int)first, (int)second};
        return true;
    case 't':
        if (!read_number(&text, '\0', 0.001, 600, &first))
            return error_set(err, ERROR_INVALID, "--seconds runs from 0.001 to 600");
        bench->ms = first * 1000;
        return true;
    case 'c':
        if (!read_number(&text, '\0', 1, CLIENT_LIMIT, &first))
            return error_set(err, ERROR_INVALID, "--clients runs from 1 to %d", CLIENT_LIMIT);
        bench->clients = (unsigned)first;
        return true;
    case 'h':
        print_help();
        exit(EXIT_SUCCESS);
    default:
        return error_set(err, ERROR_INVALID, "see --help");
    }
}

static bool read_options(struct bench *bench, int argc, char **argv, struct error *err)
{
    static const struct option options[] = {
        {"rows", required_argument, NULL, 'r'},    {"size", required_argument, NULL, 's'},
        {"seconds", required_argument, NULL, 't'}, {"clients", required_argument, NULL, 'c'},
        {"command-line", no_argument, NULL, 'l'},  {"program", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        snprintf(bench->program, sizeof bench->program, "%s/relightd", dirname(self));
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (!set_option(bench, option, optarg, err))
            return false;
    }
    return rows_any_wanted(bench, GROUP_ELLIPSOID) || rows_any_wanted(bench, GROUP_SCENE) ||
           error_set(err, ERROR_INVALID, "no row matches %s; --help lists them", bench->rows);
}

static bool run(const struct bench *bench, char **paths, int path_count)
{
    bool all_ran = true;
    if (rows_any_wanted(bench, GROUP_ELLIPSOID))
        all_ran = rows_run(&(struct subject){.bench = bench, .id = "ellipsoid"}, GROUP_ELLIPSOID);
    if (!rows_any_wanted(bench, GROUP_SCENE))
        return all_ran;
    if (path_count == 0)
        all_ran &= rows_run(&(struct subject){.bench = bench, .id = "materials"}, GROUP_SCENE);
    for (int i = 0; i < path_count; i++)
        all_ran &= rows_run(&(struct subject){.bench = bench, .path = paths[i]}, GROUP_SCENE);
    return all_ran;
}

int main(int argc, char **argv)
{
    struct bench bench = {.rows = "*", .size = {1920, 1080}, .ms = 400, .clients = 16};
    struct error err = {0};
    if (!read_options(&bench, argc, argv, &err) || !bench_prepare(&bench, &err)) {
        fprintf(stderr, "relightd-bench: %s\n", err.message);
        return err.kind == ERROR_INVALID ? EXIT_USAGE : EXIT_FAILURE;
    }
    /* The work is done in a child, so that the folder is removed after Ctrl-C too. */
    pid_t child = fork();
    if (child == 0) {
        bench.object = optind < argc ? argv[optind] : NULL;
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        printf("%s%u clients.\n", legend, bench.clients);
        return run(&bench, argv + optind, argc - optind) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    signal(SIGINT, SIG_IGN);
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        perror("relightd-bench");
    remove_tree(bench.folder);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
