/* Four clients, each fetching arrays of small views with their colour, depth and alpha. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>

#include "renderer/base/clock.h"
#include "tests/bench/scenarios.h"

enum { CLIENTS = 4, REQUESTS_EACH = 2, TRIALS = 3, FEWEST_FRAMES = 2, MOST_FRAMES = 200 };

struct fetcher {
    const struct subject *subject;
    const struct shot *shot;
    unsigned number;
    pthread_t thread;
    bool fetched;
    struct error err;
};

static void *fetch_arrays(void *argument)
{
    struct fetcher *self = argument;
    struct client client;
    self->fetched = subject_connect(self->subject, USER_MAIN, &client, &self->err);
    for (unsigned i = 0; self->fetched && i < REQUESTS_EACH; i++) {
        unsigned view = (self->number * REQUESTS_EACH + i) % self->subject->view_count;
        self->fetched = subject_render(self->subject, self->shot, view, &client, &self->err);
    }
    client_close(&client);
    return NULL;
}

/* The range of `near` makes each frame a view of its own. */
static bool time_views(const struct subject *subject, const char *dtype, unsigned frames,
                       double *ms_each, struct error *err)
{
    char parameters[128];
    snprintf(parameters, sizeof parameters,
             "layers=captured,depth,alpha&format=npz&dtype=%s&frames=%u&near=0.01..0.02", dtype,
             frames);
    const struct shot shot = {parameters, MOVE_CAMERA, {640, 360}};
    struct fetcher fetchers[CLIENTS];
    double start = clock_ms();
    unsigned started = 0;
    for (; started < CLIENTS; started++) {
        fetchers[started] = (struct fetcher){.subject = subject, .shot = &shot, .number = started};
        if (pthread_create(&fetchers[started].thread, NULL, fetch_arrays, &fetchers[started]) != 0)
            break;
    }
    bool fetched = started == CLIENTS || error_set(err, ERROR_SYSTEM, "cannot start the clients");
    for (struct fetcher *fetcher = fetchers; fetcher < fetchers + started; fetcher++) {
        pthread_join(fetcher->thread, NULL);
        if (!fetcher->fetched) {
            *err = fetcher->err;
            fetched = false;
        }
    }
    *ms_each = (clock_ms() - start) / (CLIENTS * REQUESTS_EACH * frames);
    return fetched;
}

/* Each trial says how many frames fill the time. The first compiles shaders, and the second makes
 * the daemon's buffers. */
static bool measure(const struct subject *subject, const char *dtype, double *ms_each,
                    struct error *err)
{
    unsigned frames = FEWEST_FRAMES;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        if (!time_views(subject, dtype, frames, ms_each, err))
            return false;
        double fitting = 4 * subject->bench->ms / (*ms_each * CLIENTS * REQUESTS_EACH);
        frames = (unsigned)fmin(fmax(fitting, FEWEST_FRAMES), MOST_FRAMES);
    }
    return true;
}

bool scenario_data_set(struct subject *subject, struct error *err)
{
    double bytes_ms, floats_ms;
    if (!measure(subject, "uint8", &bytes_ms, err) || !measure(subject, "float32", &floats_ms, err))
        return false;
    printf("640x360 views with colour, depth and alpha, to %d clients: %.3f ms each as uint8, %.3f "
           "as float32\n",
           CLIENTS, bytes_ms, floats_ms);
    return true;
}
