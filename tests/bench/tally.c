#include "tests/bench/tally.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sample {
    double value;
    unsigned view;
    size_t reply;
};

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->series_count; i++)
        bytes_free(&tally->series[i].samples);
    *tally = (struct tally){0};
}

static struct series *find_series(struct tally *tally, const char *name)
{
    for (size_t i = 0; i < tally->series_count; i++) {
        if (strcmp(tally->series[i].name, name) == 0)
            return &tally->series[i];
    }
    return NULL;
}

static bool add_sample(struct tally *tally, const char *name, unsigned view, double value,
                       struct error *err)
{
    struct series *series = find_series(tally, name);
    if (!series) {
        if (tally->series_count == SERIES_LIMIT)
            return error_set(err, ERROR_SYSTEM, "more than %d kinds of timing", SERIES_LIMIT);
        series = &tally->series[tally->series_count++];
        snprintf(series->name, sizeof series->name, "%s", name);
    } else {
        struct sample *last = (struct sample *)(series->samples.data + series->samples.size) - 1;
        if (last->reply == tally->replies) {
            last->value += value;
            return true;
        }
    }
    struct sample sample = {.value = value, .view = view, .reply = tally->replies};
    return bytes_append(&series->samples, &sample, sizeof sample, err);
}

bool tally_add(struct tally *tally, const struct client *client, unsigned view, struct error *err)
{
    const char *timing = client_header(client, "Server-Timing");
    char name[SERIES_NAME_SIZE];
    int used = 0;
    while (timing && *timing != '\r' && sscanf(timing, " %47[^;];dur=%n", name, &used) == 1) {
        char *end = NULL;
        if (!add_sample(tally, name, view, strtod(timing + used, &end), err))
            return false;
        timing = end + (*end == ',');
    }
    bool added = add_sample(tally, "request", view, client->ms, err) &&
                 add_sample(tally, "bytes", view, (double)client->body_size, err);
    tally->replies++;
    return added;
}

static int by_value(const void *a, const void *b)
{
    double first = ((const struct sample *)a)->value, second = ((const struct sample *)b)->value;
    return (first > second) - (first < second);
}

static int by_view_then_value(const void *a, const void *b)
{
    int order = (int)((const struct sample *)a)->view - (int)((const struct sample *)b)->view;
    return order != 0 ? order : by_value(a, b);
}

static double middle_of(const struct sample *sorted, size_t count)
{
    return (sorted[(count - 1) / 2].value + sorted[count / 2].value) / 2;
}

/* Returns how many there are. */
static size_t sort_samples(struct tally *tally, const char *name,
                           int (*order)(const void *, const void *), const struct sample **sorted)
{
    struct series *series = find_series(tally, name);
    if (!series)
        return 0;
    size_t count = series->samples.size / sizeof **sorted;
    qsort(series->samples.data, count, sizeof **sorted, order);
    *sorted = (const struct sample *)series->samples.data;
    return count;
}

double tally_median(struct tally *tally, const char *name)
{
    const struct sample *samples = NULL;
    size_t count = sort_samples(tally, name, by_view_then_value, &samples);
    struct sample medians[VIEW_LIMIT];
    size_t views = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && samples[end].view == samples[first].view)
            end++;
        medians[views++].value = middle_of(samples + first, end - first);
    }
    qsort(medians, views, sizeof *medians, by_value);
    return views > 0 ? middle_of(medians, views) : NAN;
}

double tally_percentile(struct tally *tally, const char *name, double share)
{
    const struct sample *samples = NULL;
    size_t count = sort_samples(tally, name, by_value, &samples);
    return count > 0 ? samples[(size_t)fmax(ceil(share * (double)count) - 1, 0)].value : NAN;
}
