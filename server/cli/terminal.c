#include "server/cli/terminal.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "server/text.h"

enum { BAR_WIDTH = 30, BAR_DELAY_MS = 500, BAR_PERIOD_NS = 100000000, LOAD_STEPS = 1000 };

#define WIPE_LINE "\r\033[K"

void terminal_say(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_make_printable(message);
    fprintf(stderr, "relightd: %s\n", message);
}

size_t terminal_say_unreadable(const json_t *list)
{
    const json_t *folders = json_object_get(list, "unreadable");
    for (size_t i = 0; i < json_array_size(folders); i++) {
        const json_t *folder = json_array_get(folders, i);
        terminal_say("%s: %s", json_string_value(json_object_get(folder, "id")),
                     json_string_value(json_object_get(folder, "error")));
    }
    return json_array_size(folders);
}

static void draw_bar(struct progress_bar *bar, double elapsed_ms)
{
    double done = (double)bar->progress.done, total = (double)bar->progress.total;
    double fraction = total > 0 ? fmin(done / total, 1) : 0;
    char cells[BAR_WIDTH + 1] = "", count[64], remaining[32] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i < (int)(fraction * BAR_WIDTH) ? '#' : '.';
    if (bar->unit)
        snprintf(count, sizeof count, "%.0f/%.0f %s", done, total, bar->unit);
    else
        snprintf(count, sizeof count, "%.0f%%", 100 * fraction);
    if (bar->unit && fraction > 0)
        snprintf(remaining, sizeof remaining, ", %.0f s left",
                 ceil(elapsed_ms / 1e3 * (1 - fraction) / fraction));
    fprintf(stderr, WIPE_LINE "%s [%s] %s%s", bar->label, cells, count, remaining);
}

/* Returns false as soon as the bar is finished. */
static bool wait_for_tick(struct progress_bar *bar)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + BAR_PERIOD_NS;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sem_timedwait(&bar->finished, &until) != 0;
}

static void *run_bar(void *context)
{
    struct progress_bar *bar = context;
    double start = clock_ms();
    bool shown = false;
    while (wait_for_tick(bar)) {
        double elapsed_ms = clock_ms() - start;
        if (elapsed_ms < BAR_DELAY_MS ||
            (bar->update && !bar->update(bar->context, &bar->progress)))
            continue;
        draw_bar(bar, elapsed_ms);
        shown = true;
    }
    if (shown)
        fputs(WIPE_LINE, stderr);
    return NULL;
}

void progress_bar_start(struct progress_bar *bar)
{
    sem_init(&bar->finished, 0, 0);
    bar->running = isatty(STDERR_FILENO) && pthread_create(&bar->thread, NULL, run_bar, bar) == 0;
}

void progress_bar_finish(struct progress_bar *bar)
{
    sem_post(&bar->finished);
    if (bar->running)
        pthread_join(bar->thread, NULL);
    sem_destroy(&bar->finished);
}

static void report_load(void *context, double fraction)
{
    struct progress *progress = context;
    progress->done = (uint64_t)(fraction * LOAD_STEPS);
}

bool acquire_with_progress(struct catalog *catalog, const struct catalog_query *query,
                           struct catalog_hold *hold, struct error *err)
{
    struct progress_bar bar = {.label = "Loading", .progress.total = LOAD_STEPS};
    struct catalog_progress progress = {.report = report_load, .context = &bar.progress};
    progress_bar_start(&bar);
    bool ok = catalog_acquire_wait(catalog, query, &progress, hold, err);
    progress_bar_finish(&bar);
    return ok;
}
