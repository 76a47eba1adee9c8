#include "tests/bench/measure.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/image/encode.h"
#include "renderer/image/png_read.h"

enum { FEWEST_SAMPLES = 2 };

/* Every request is from the next view. A NULL tally only warms up. */
static bool tour_views(const struct subject *subject, const struct shot *shot, double ms,
                       struct client *client, struct tally *tally, struct error *err)
{
    double end = clock_ms() + ms;
    for (unsigned i = 0; clock_ms() < end || (tally && i < FEWEST_SAMPLES); i++) {
        unsigned view = i % subject->view_count;
        if (!subject_render(subject, shot, view, client, err) ||
            (tally && !tally_add(tally, client, view, err)))
            return false;
    }
    return true;
}

/* The camera rests on each view in turn. Its first frame there is not counted. */
static bool rest_on_views(const struct subject *subject, const struct shot *shot,
                          struct client *client, struct tally *tally, struct error *err)
{
    double give_up = clock_ms() + 4 * subject->bench->ms;
    for (unsigned view = 0; view < subject->view_count && clock_ms() < give_up; view++) {
        if (!subject_render(subject, shot, view, client, err))
            return false;
        double end = clock_ms() + subject->bench->ms / subject->view_count;
        for (unsigned i = 0; clock_ms() < end || i < FEWEST_SAMPLES; i++) {
            if (!subject_render(subject, shot, view, client, err) ||
                !tally_add(tally, client, view, err))
                return false;
        }
    }
    return true;
}

bool measure_latency(const struct subject *subject, const struct shot *shot, bool passes,
                     struct tally *tally, struct error *err)
{
    struct client client;
    double ms = subject->bench->ms;
    bool measured = subject_connect(subject, USER_MAIN, &client, err);
    client.extra_headers = passes ? "Relightd-Profile: passes\r\n" : "";
    /* The first request may build pipelines, so the warm-up's time starts after it. */
    measured = measured && subject_render(subject, shot, 0, &client, err);
    if (shot->motion == MOVE_CAMERA)
        measured = measured &&
                   (client.ms > ms || tour_views(subject, shot, ms / 4, &client, NULL, err)) &&
                   tour_views(subject, shot, ms, &client, tally, err);
    else
        measured = measured && rest_on_views(subject, shot, &client, tally, err);
    client_close(&client);
    return measured;
}

struct crowd {
    const struct subject *subject;
    const struct shot *shot;
    atomic_uint next_member;
    atomic_uint frames;
    atomic_bool stop, failed;
    struct error *err; /* written by the first to fail */
};

static void *ask_until_stopped(void *argument)
{
    struct crowd *crowd = argument;
    unsigned view = atomic_fetch_add(&crowd->next_member, 1);
    struct client client;
    struct error err = {0};
    bool going = subject_connect(crowd->subject, USER_MAIN, &client, &err);
    while (going && !crowd->stop) {
        view = (view + (crowd->shot->motion == MOVE_CAMERA)) % crowd->subject->view_count;
        going = subject_render(crowd->subject, crowd->shot, view, &client, &err);
        crowd->frames += going;
    }
    if (!going && !atomic_exchange(&crowd->failed, true))
        *crowd->err = err;
    client_close(&client);
    return NULL;
}

/* Waits for `ms`, and on a slow device until each client has had a frame on average. */
static struct throughput watch(struct crowd *crowd, double ms)
{
    const struct daemon *daemon = &crowd->subject->daemon;
    double start = clock_ms(), start_cpu = daemon_cpu_ms(daemon);
    unsigned start_frames = crowd->frames;
    do {
        usleep((useconds_t)(ms * 1000));
    } while (crowd->frames - start_frames < crowd->subject->bench->clients && !crowd->failed);
    double elapsed = clock_ms() - start;
    return (struct throughput){.frames_per_second =
                                   (crowd->frames - start_frames) * 1000.0 / elapsed,
                               .daemon_cores = (daemon_cpu_ms(daemon) - start_cpu) / elapsed};
}

bool measure_throughput(const struct subject *subject, const struct shot *shot,
                        struct throughput *result, struct error *err)
{
    const struct bench *bench = subject->bench;
    struct crowd crowd = {.subject = subject, .shot = shot, .err = err};
    pthread_t threads[CLIENT_LIMIT];
    unsigned started = 0;
    while (started < bench->clients &&
           pthread_create(&threads[started], NULL, ask_until_stopped, &crowd) == 0)
        started++;
    bool all_started = started == bench->clients;
    if (all_started) {
        watch(&crowd, bench->ms / 2);
        *result = watch(&crowd, 2 * bench->ms);
    }
    crowd.stop = true;
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return all_started ? !crowd.failed : error_set(err, ERROR_SYSTEM, "cannot start the clients");
}

bool measure_libpng(const struct subject *subject, const struct shot *shot, struct baseline *result,
                    struct error *err)
{
    struct client client;
    struct image image = {0};
    struct image_file file = {0};
    bool measured = subject_connect(subject, USER_MAIN, &client, err);
    client.keeps_large_bodies = true;
    measured = measured && subject_render(subject, shot, subject->view_count / 2, &client, err) &&
               png_decode((const uint8_t *)client.body, client.body_size, &image, NULL, err);
    double start = clock_ms();
    measured =
        measured && image_encode(&image, &(struct frame_params){.compression = COMPRESSION_SMALL},
                                 NULL, &file, err);
    *result = (struct baseline){clock_ms() - start, file.size, client.body_size};
    image_file_free(&file);
    client_close(&client);
    return measured;
}
