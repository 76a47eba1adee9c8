/* A small frame beside the costliest kind that there is: one of huge, faint splats. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "tests/bench/scenarios.h"

enum { SPLATS = 2000000, FRAME_PERIOD_MS = 4 };

#define SCENE_ID "maps/overdraw.splat"
#define VIEW "/v1/render?scene=" SCENE_ID "&mode=captured&target=0,0,0&distance=4&fov=0.8"

bool scenario_write_overdraw(const struct bench *bench, struct error *err)
{
    struct path path = bench_path(bench, SCENE_ID);
    FILE *file = fopen(path.text, "we");
    if (!file)
        return error_set_errno(err, "cannot write %s", path.text);
    unsigned seed = 1;
    for (int i = 0; i < SPLATS; i++) {
        struct splat_row splat = {
            .scale = {2, 2, 2}, .color = {[3] = 2}, .rotation = {255, 128, 128, 128}};
        for (int axis = 0; axis < 3; axis++) {
            splat.centre[axis] = (float)rand_r(&seed) / (float)RAND_MAX - 0.5F;
            splat.color[axis] = (uint8_t)rand_r(&seed);
        }
        fwrite(&splat, sizeof splat, 1, file);
    }
    return fclose(file) == 0 || error_set_errno(err, "cannot write %s", path.text);
}

static void *ask_for_large_frames(void *client)
{
    struct error err;
    while (client_get(client, VIEW "&width=8192&height=8192", &err))
        continue;
    return NULL;
}

static bool time_small_frames(const struct subject *subject, struct client *client,
                              struct tally *tally, struct error *err)
{
    const struct shot shot = {"mode=combined", MOVE_LIGHT, {960, 540}};
    for (double end = clock_ms() + 5 * subject->bench->ms; clock_ms() < end;) {
        usleep(FRAME_PERIOD_MS * 1000);
        if (!subject_render(subject, &shot, 0, client, err) || !tally_add(tally, client, 0, err))
            return false;
    }
    return true;
}

bool scenario_overdraw(struct subject *subject, struct error *err)
{
    struct client small, large = {.socket = -1};
    struct tally tally = {0};
    pthread_t thread;
    /* The first request loads the scene and builds the pipelines, and shows nothing. */
    bool ran = subject_connect(subject, USER_MAIN, &small, err) &&
               subject_connect(subject, USER_EXPORTER, &large, err) &&
               client_get(&large, VIEW "&width=8192&height=8192&crop=7,7,7,8,8,8", err) &&
               (pthread_create(&thread, NULL, ask_for_large_frames, &large) == 0 ||
                error_set(err, ERROR_SYSTEM, "cannot start the clients"));
    if (ran) {
        ran = time_small_frames(subject, &small, &tally, err);
        shutdown(large.socket, SHUT_RDWR);
        pthread_join(thread, NULL);
    }
    if (ran)
        printf("960x540 median %.2f ms, p99 %.2f, worst %.2f of %zu; beside 2 million faint "
               "splats that each fill 8192x8192\n",
               tally_median(&tally, "request"), tally_percentile(&tally, "request", 0.99),
               tally_percentile(&tally, "request", 1), tally.replies);
    tally_free(&tally);
    client_close(&large);
    client_close(&small);
    return ran;
}
