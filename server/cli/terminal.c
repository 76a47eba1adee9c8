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

static void draw_bar(const char *label, double share, const char *words)
{
    char cells[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i < (int)(share * BAR_WIDTH) ? '#' : '.';
    fprintf(stderr, WIPE_LINE "%s [%s] %s", label, cells, words);
}

static void draw_percentage(const char *label, double share)
{
    char words[16];
    snprintf(words, sizeof words, "%.0f%%", 100 * fmin(share, 1));
    draw_bar(label, share, words);
}

static void draw_progress(const struct progress_bar *bar, double elapsed_ms)
{
    double done = (double)bar->progress.done, total = (double)bar->progress.total;
    if (!bar->unit) {
        draw_percentage(bar->label, done / total);
        return;
    }
    char remaining[32] = "", words[96];
    if (done > 0)
        snprintf(remaining, sizeof remaining, ", %.0f s left",
                 ceil(elapsed_ms / 1e3 * (total - done) / done));
    snprintf(words, sizeof words, "%.0f/%.0f %s%s", done, total, bar->unit, remaining);
    draw_bar(bar->label, done / total, words);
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
    double start = clock_ms(), prepared = start;
    bool shown = false;
    while (wait_for_tick(bar)) {
        double now = clock_ms(), share = 0;
        if (now - start < BAR_DELAY_MS)
            continue;
        bool may_prepare = bar->progress.done == 0 && bar->preparing;
        const char *task = may_prepare ? bar->preparing(bar->context, &share) : NULL;
        if (task) {
            char label[32];
            snprintf(label, sizeof label, "Preparing %s", task);
            draw_percentage(label, share);
            prepared = now;
        } else if (bar->progress.total > 0) {
            draw_progress(bar, now - prepared);
        }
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
