/* A daemon of its own on a tree of training runs, asked for their list as an open page asks. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "tests/bench/scenarios.h"

enum { PHOTOS_EACH = 100, POLL_PERIOD_MS = 50 };

static bool write_run(const struct bench *bench, unsigned run, struct error *err)
{
    static const char *const folders[] = {"", "/images"};
    char name[64];
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        snprintf(name, sizeof name, "runs/%u%s", run, folders[i]);
        mkdir(bench_path(bench, name).text, S_IRWXU);
    }
    snprintf(name, sizeof name, "runs/%u/scene.splat", run);
    struct path scene = bench_path(bench, name);
    const struct splat_row row = {
        .scale = {1, 1, 1}, .color = {[3] = 255}, .rotation = {255, 128, 128, 128}};
    FILE *file = fopen(scene.text, "we");
    bool written = file && fwrite(&row, sizeof row, 1, file) == 1;
    written = (!file || fclose(file) == 0) && written;
    for (unsigned photo = 0; written && photo < PHOTOS_EACH; photo++) {
        snprintf(name, sizeof name, "runs/%u/images/%u.png", run, photo);
        written = symlink(scene.text, bench_path(bench, name).text) == 0;
    }
    return written || error_set_errno(err, "cannot write in %s", bench->folder);
}

static bool poll_list(const struct subject *own, unsigned runs, struct error *err)
{
    struct tally tally = {0};
    struct client client;
    bool ran =
        subject_connect(own, USER_MAIN, &client, err) && client_get(&client, "/v1/scenes", err);
    double first_ms = client.ms, start = clock_ms(), start_cpu = daemon_cpu_ms(&own->daemon);
    while (ran && (tally.replies == 0 || clock_ms() < start + 6 * own->bench->ms)) {
        usleep(POLL_PERIOD_MS * 1000);
        ran = client_get(&client, "/v1/scenes", err) && tally_add(&tally, &client, 0, err);
    }
    if (ran)
        printf("%u runs of %d photographs: first in %.1f ms, then %.2f, on %.3f cores", runs,
               PHOTOS_EACH, first_ms, tally_median(&tally, "request"),
               (daemon_cpu_ms(&own->daemon) - start_cpu) / (clock_ms() - start));
    tally_free(&tally);
    client_close(&client);
    return ran;
}

static bool time_tree(const struct bench *bench, unsigned runs, struct error *err)
{
    struct path tree = bench_path(bench, "runs"), tokens = bench_path(bench, "tokens");
    const char *const arguments[] = {"serve",     "--listen", "127.0.0.1:0", "--token-file",
                                     tokens.text, tree.text,  NULL};
    mkdir(tree.text, S_IRWXU);
    bool ran = true;
    for (unsigned run = 0; ran && run < runs; run++)
        ran = write_run(bench, run, err);
    struct subject own = {.bench = bench};
    ran = ran && daemon_start(bench, arguments, &own.daemon, err) && poll_list(&own, runs, err);
    daemon_stop(&own.daemon);
    remove_tree(tree.text);
    return ran;
}

bool scenario_listing(struct subject *subject, struct error *err)
{
    return time_tree(subject->bench, 10, err) && fputs("; ", stdout) != EOF &&
           time_tree(subject->bench, 1000, err) && putchar('\n') != EOF;
}
