/* What one kind of request, or a pause, costs the requests that follow it. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "tests/bench/measure.h"
#include "tests/bench/scenarios.h"

enum { FEWEST_ROUNDS = 2, FRAMES_AFTER_PAUSE = 24 };

#define STUDIO "env=studio&intensity=3&shadows=true"

static const struct {
    const char *name;
    struct shot shot;
} kinds[] = {
    {"relit", {STUDIO, MOVE_CAMERA, {0}}},
    {"supersampled", {STUDIO "&samples=4", MOVE_CAMERA, {0}}},
    {"jpeg", {"mode=captured&format=jpeg", MOVE_CAMERA, {0}}},
    {"exr", {"mode=captured&format=exr", MOVE_CAMERA, {0}}},
    {"thumbnail", {"mode=captured", MOVE_CAMERA, {256, 256}}},
    {"png-16", {"mode=captured&bits=16", MOVE_CAMERA, {0}}},
    {"backdrop", {STUDIO "&background=env&tonemap=agx", MOVE_CAMERA, {0}}},
    {"depth", {"mode=depth&format=npy", MOVE_CAMERA, {0}}},
};
enum { KINDS = COUNT_OF(kinds) };

struct mix {
    double first_ms[KINDS];
    struct tally in_turn[KINDS], alone[KINDS];
};

static bool take_turns(const struct subject *subject, struct mix *mix, struct client *client,
                       struct error *err)
{
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (!subject_render(subject, &kinds[kind].shot, 0, client, err))
            return false;
        mix->first_ms[kind] = client->ms;
    }
    double end = clock_ms() + 4 * subject->bench->ms;
    for (unsigned round = 0; round < FEWEST_ROUNDS || clock_ms() < end; round++) {
        unsigned view = round % subject->view_count;
        for (size_t kind = 0; kind < KINDS; kind++)
            if (!subject_render(subject, &kinds[kind].shot, view, client, err) ||
                !tally_add(&mix->in_turn[kind], client, view, err))
                return false;
    }
    return true;
}

bool scenario_mixed(struct subject *subject, struct error *err)
{
    struct mix *mix = calloc(1, sizeof *mix);
    if (!mix)
        return error_out_of_memory(err);
    struct client client;
    bool ran = subject_connect(subject, USER_MAIN, &client, err) &&
               subject_render(subject, &kinds[0].shot, 0, &client, err) &&
               take_turns(subject, mix, &client, err);
    client_close(&client);
    if (ran)
        puts(
            "kinds of request in turn: the first of each, the median, the worst; the median alone");
    for (size_t kind = 0; kind < KINDS; kind++) {
        struct tally *in_turn = &mix->in_turn[kind], *alone = &mix->alone[kind];
        ran = ran && measure_latency(subject, &kinds[kind].shot, false, alone, err);
        if (ran)
            printf("%29s %8.2f %8.2f %8.2f; %8.2f\n", kinds[kind].name, mix->first_ms[kind],
                   tally_median(in_turn, "request"), tally_percentile(in_turn, "request", 1),
                   tally_median(alone, "request"));
        tally_free(in_turn);
        tally_free(alone);
    }
    free(mix);
    return ran;
}

static bool draw_some(const struct subject *subject, struct client *client, struct tally *tally,
                      struct error *err)
{
    for (unsigned i = 0; i < FRAMES_AFTER_PAUSE; i++)
        if (!subject_render(subject, &kinds[0].shot, 0, client, err) ||
            !tally_add(tally, client, 0, err))
            return false;
    return true;
}

bool scenario_pause(struct subject *subject, struct error *err)
{
    struct tally before = {0}, after = {0};
    struct client client;
    double pause_ms = 10 * subject->bench->ms;
    bool ran = subject_connect(subject, USER_MAIN, &client, err) &&
               draw_some(subject, &client, &before, err);
    if (ran)
        usleep((useconds_t)(1000 * pause_ms));
    ran = ran && draw_some(subject, &client, &after, err);
    if (ran)
        printf(
            "relit frames take %.2f ms, splatting %.2f; after %.0f ms of rest %.2f and %.2f, and "
            "at worst %.2f\n",
            tally_median(&before, "request"), tally_median(&before, "splat"), pause_ms,
            tally_median(&after, "request"), tally_median(&after, "splat"),
            tally_percentile(&after, "request", 1));
    tally_free(&before);
    tally_free(&after);
    client_close(&client);
    return ran;
}
