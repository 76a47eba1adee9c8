#include "server/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "renderer/base/bytes.h"
#include "server/text.h"

enum {
    BACKLOG_LIMIT = 4 << 20,
    BATCH_NANOSECONDS = 20 * 1000 * 1000, /* one write then carries many requests' lines */
    STOP_SECONDS = 2,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    pthread_t thread;
    atomic_bool running;
    struct bytes backlog, writing;
    json_int_t dropped; /* lines since the last one that fitted */
} state = {.lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

static const char *const level_names[] = {"info", "warning", "error"};

static void write_out(const uint8_t *data, size_t size)
{
    for (ssize_t written; size > 0 && (written = write(STDERR_FILENO, data, size)) > 0;) {
        data += written;
        size -= (size_t)written;
    }
}

static void *write_batches(void *unused)
{
    for (bool running = true; running;) {
        pthread_mutex_lock(&state.lock);
        while (state.running && state.backlog.size == 0)
            pthread_cond_wait(&state.filled, &state.lock);
        struct bytes batch = state.backlog;
        state.backlog = (struct bytes){state.writing.data, 0, state.writing.capacity};
        state.writing = batch;
        running = state.running;
        pthread_mutex_unlock(&state.lock);

        write_out(batch.data, batch.size);
        if (running)
            nanosleep(&(struct timespec){.tv_nsec = BATCH_NANOSECONDS}, NULL);
    }
    return unused;
}

void log_start(void)
{
    pthread_mutex_lock(&state.lock);
    state.running = pthread_create(&state.thread, NULL, write_batches, NULL) == 0;
    pthread_mutex_unlock(&state.lock);
}

void log_stop(void)
{
    if (!state.running)
        return;
    pthread_mutex_lock(&state.lock);
    state.running = false;
    pthread_cond_signal(&state.filled);
    pthread_mutex_unlock(&state.lock);

    /* A pipe that nobody reads must not keep the process alive. */
    struct timespec deadline = {.tv_sec = time(NULL) + STOP_SECONDS};
    if (pthread_timedjoin_np(state.thread, NULL, &deadline) != 0)
        pthread_detach(state.thread);
}

static json_t *timestamp(void)
{
    struct timespec now;
    struct tm parts;
    char text[40];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(text + size, sizeof text - size, ".%03dZ", (int)(now.tv_nsec / 1000000));
    return json_string_nocheck(text);
}

static int append_to_backlog(const char *text, size_t size, void *err)
{
    return bytes_append(&state.backlog, text, size, err) ? 0 : -1;
}

static void enqueue(json_t *record)
{
    struct error err;
    pthread_mutex_lock(&state.lock);
    size_t start = state.backlog.size;
    if (state.dropped > 0)
        json_object_set_new(record, "lines_dropped", json_integer(state.dropped));
    size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9);
    if (start < BACKLOG_LIMIT && json_dump_callback(record, append_to_backlog, &err, flags) == 0 &&
        bytes_append(&state.backlog, "\n", 1, &err)) {
        state.dropped = 0;
    } else {
        state.backlog.size = start;
        state.dropped++;
    }
    pthread_cond_signal(&state.filled);
    pthread_mutex_unlock(&state.lock);
}

void log_record(enum log_level level, json_t *fields)
{
    json_t *record = json_pack("{s:o,s:s}", "time", timestamp(), "level", level_names[level]);
    if (json_object_update_new(record, fields) == 0)
        enqueue(record);
    json_decref(record);
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (state.running)
        log_record(level, json_pack("{s:o}", "message", text_to_json(message)));
    else
        fprintf(stderr, "relightd: %s\n", message);
}
