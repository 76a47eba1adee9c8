#include "tests/bench/scenarios.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

enum { MAP_WIDTH = 4096, MAP_HEIGHT = 2048, SLIDER_PERIOD_MS = 4 };

#define MAP_ID "maps/large.hdr"

bool scenario_start(struct subject *subject, struct error *err)
{
    (void)err;
    printf("ready in %.0f ms, first PNG at %.0f ms; by then %.0f MiB of GPU memory, host peak %.0f "
           "MiB\n",
           subject->daemon.ready_ms, subject->first_png_ms, subject->gpu_bytes / MIB,
           subject->host_peak_bytes / MIB);
    return true;
}

/* A built-in scene goes first, so that no shader is still to be compiled. */
bool scenario_prepare(struct subject *subject, struct error *err)
{
    const struct shot shot = {.parameters = "env=studio&intensity=3&shadows=true"};
    struct client client;
    bool shown = subject_connect(subject, USER_MAIN, &client, err) &&
                 client_get(&client, "/v1/render?scene=ellipsoid&env=studio&shadows=true", err) &&
                 subject_render(subject, &shot, 0, &client, err);
    double ms = client.ms;
    shown = shown && subject_read_metrics(subject, &client, err);
    if (shown)
        printf("first relit frame in %.0f ms; then %.0f MiB of GPU memory\n", ms,
               subject->gpu_bytes / MIB);
    client_close(&client);
    return shown;
}

bool scenario_idle(struct subject *subject, struct error *err)
{
    (void)err;
    usleep(200 * 1000);
    double before = daemon_cpu_ms(&subject->daemon);
    sleep(1);
    printf("%.2f ms of CPU in a second\n", daemon_cpu_ms(&subject->daemon) - before);
    return true;
}

/* Radiance's run-length form, as photographs have it: nearly all literals. */
static void write_map_row(FILE *file, unsigned y)
{
    enum { PIECE = 128 };
    fwrite((uint8_t[]){2, 2, MAP_WIDTH >> 8, MAP_WIDTH & 255}, 1, 4, file);
    for (unsigned at = 0; at < 4 * MAP_WIDTH; at += PIECE) {
        uint8_t piece[1 + PIECE] = {PIECE};
        unsigned channel = at / MAP_WIDTH;
        for (unsigned i = 0; i < PIECE; i++) {
            unsigned x = at % MAP_WIDTH + i;
            bool in_sun = x - 1000 < 8 && y - 600 < 8;
            piece[1 + i] = channel < 3 ? 128 + (x * (channel + 1) ^ y) % 128 : in_sun ? 144 : 128;
        }
        fwrite(piece, 1, sizeof piece, file);
    }
}

bool scenario_write_map(const struct bench *bench, struct error *err)
{
    struct path path = bench_path(bench, MAP_ID);
    FILE *file = fopen(path.text, "we");
    if (!file)
        return error_set_errno(err, "cannot write %s", path.text);
    fprintf(file, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", MAP_HEIGHT, MAP_WIDTH);
    for (unsigned y = 0; y < MAP_HEIGHT; y++)
        write_map_row(file, y);
    return fclose(file) == 0 || error_set_errno(err, "cannot write %s", path.text);
}

bool scenario_map(struct subject *subject, struct error *err)
{
    struct client client;
    bool shown = subject_connect(subject, USER_MAIN, &client, err) &&
                 client_get(&client, "/v1/render?scene=ellipsoid&env=studio", err) &&
                 client_get(&client, "/v1/render?scene=ellipsoid&env=" MAP_ID, err);
    if (shown)
        printf("first frame under a new %dx%d map in %.0f ms\n", MAP_WIDTH, MAP_HEIGHT, client.ms);
    client_close(&client);
    return shown;
}

/* One of the two users who load the daemon while the third drags a slider. */
struct neighbour {
    const struct subject *subject;
    pthread_t thread;
    atomic_bool done;
    unsigned replies;
    double ms; /* of all the replies */
    bool failed;
    struct error err;
};

static void *export_large_frames(void *argument)
{
    struct neighbour *self = argument;
    const struct shot shot = {"mode=captured", MOVE_CAMERA, {7680, 4320}};
    struct client client;
    bool going = subject_connect(self->subject, USER_EXPORTER, &client, &self->err);
    for (; going && (!self->done || self->replies == 0); self->replies++) {
        going = subject_render(self->subject, &shot, self->replies % self->subject->view_count,
                               &client, &self->err);
        self->ms += client.ms;
    }
    client_close(&client);
    self->failed = !going;
    return NULL;
}

static void *load_copies(void *argument)
{
    struct neighbour *self = argument;
    struct client client;
    bool going = subject_connect(self->subject, USER_LOADER, &client, &self->err);
    for (; going && self->replies < SUBJECT_COPIES; self->replies++) {
        char target[64];
        snprintf(target, sizeof target, "/v1/render?scene=copy%u", self->replies + 1);
        going = client_get(&client, target, &self->err);
        self->ms += client.ms;
    }
    client_close(&client);
    self->failed = !going;
    self->done = true;
    return NULL;
}

/* The hand sets the pace. Asking without a pause would fill the tally with the quiet moments. */
static bool drag_slider(const struct subject *subject, const struct shot *shot,
                        struct client *client, const struct neighbour *loader, struct tally *tally,
                        struct error *err)
{
    double end = clock_ms() + 4 * subject->bench->ms;
    while (clock_ms() < end || !loader->done) {
        if (!subject_render(subject, shot, 0, client, err) || !tally_add(tally, client, 0, err))
            return false;
        if (client->ms < SLIDER_PERIOD_MS)
            usleep((useconds_t)((SLIDER_PERIOD_MS - client->ms) * 1000));
    }
    return true;
}

static bool join_neighbour(struct neighbour *neighbour, struct error *err)
{
    neighbour->done = true;
    pthread_join(neighbour->thread, NULL);
    if (neighbour->failed)
        *err = neighbour->err;
    return !neighbour->failed;
}

bool scenario_sharing(struct subject *subject, struct error *err)
{
    if (!subject->path) {
        puts("needs a scene from a file");
        return true;
    }
    const struct shot slider = {.parameters = "mode=combined", .motion = MOVE_LIGHT};
    struct neighbour exporter = {.subject = subject}, loader = {.subject = subject};
    struct tally tally = {0};
    struct client client;
    bool ran = subject_connect(subject, USER_MAIN, &client, err) &&
               subject_render(subject, &slider, 0, &client, err);
    bool exporting = ran && !pthread_create(&exporter.thread, NULL, export_large_frames, &exporter);
    bool loading = exporting && !pthread_create(&loader.thread, NULL, load_copies, &loader);
    if (ran)
        ran = loading ? drag_slider(subject, &slider, &client, &loader, &tally, err)
                      : error_set(err, ERROR_SYSTEM, "cannot start the clients");
    ran = (!loading || join_neighbour(&loader, err)) && ran;
    ran = (!exporting || join_neighbour(&exporter, err)) && ran;
    if (ran)
        printf("slider median %.2f ms, p99 %.2f, worst %.2f of %zu; beside %u 8K frames at %.0f ms "
               "and %u loads at %.0f ms\n",
               tally_median(&tally, "request"), tally_percentile(&tally, "request", 0.99),
               tally_percentile(&tally, "request", 1), tally.replies, exporter.replies,
               exporter.ms / exporter.replies, loader.replies, loader.ms / loader.replies);
    tally_free(&tally);
    client_close(&client);
    return ran;
}
