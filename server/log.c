#include "server/log.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "renderer/base/bytes.h"
#include "server/files.h"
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
    uint64_t dropped; /* lines since the last one that fitted */
} state = {.lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

static const char *const level_names[] = {"info", "warning", "error"};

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

        write_all(STDERR_FILENO, batch.data, batch.size);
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

static void append(struct log_line *line, const char *text, size_t size)
{
    if (line->size + size <= sizeof line->text)
        memcpy(line->text + line->size, text, size);
    line->size += size;
}

static void append_key(struct log_line *line, const char *key)
{
    append(line, ",\"", 2);
    append(line, key, strlen(key));
    append(line, "\":", 2);
}

static int append_piece(const char *text, size_t size, void *line)
{
    append(line, text, size);
    return 0;
}

void log_begin(struct log_line *line, enum log_level level)
{
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    line->size =
        strftime(line->text, sizeof line->text, "{\"time\":\"%FT%T", gmtime_r(&now.tv_sec, &parts));
    line->size += (size_t)snprintf(line->text + line->size, sizeof line->text - line->size,
                                   ".%03dZ\"", (int)(now.tv_nsec / 1000000));
    log_text(line, "level", level_names[level]);
}

/* Building each line as a jansson object took a quarter of a small request's time. */
void log_text(struct log_line *line, const char *key, const char *text)
{
    append_key(line, key);
    size_t plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '"' && text[plain] != '\\')
        plain++;
    if (text[plain]) {
        json_t *string = text_to_json(text);
        if (json_dump_callback(string, append_piece, line, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) !=
            0)
            append(line, "null", 4);
        json_decref(string);
        return;
    }
    append(line, "\"", 1);
    append(line, text, plain);
    append(line, "\"", 1);
}

void log_count(struct log_line *line, const char *key, uint64_t count)
{
    char text[24];
    append_key(line, key);
    append(line, text, (size_t)snprintf(text, sizeof text, "%" PRIu64, count));
}

void log_ms(struct log_line *line, const char *key, double ms)
{
    char text[MS_TEXT_SIZE];
    append_key(line, key);
    append(line, text, strlen(text_of_ms(ms, text)));
}

void log_end(struct log_line *line)
{
    struct error err;
    pthread_mutex_lock(&state.lock);
    if (state.dropped > 0)
        log_count(line, "lines_dropped", state.dropped);
    append(line, "}\n", 2);
    bool kept = line->size <= sizeof line->text && state.backlog.size < BACKLOG_LIMIT &&
                bytes_append(&state.backlog, line->text, line->size, &err);
    state.dropped = kept ? 0 : state.dropped + 1;
    pthread_mutex_unlock(&state.lock);
    pthread_cond_signal(&state.filled);
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[LOG_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!state.running) {
        text_make_printable(message);
        fprintf(stderr, "relightd: %s\n", message);
        return;
    }
    struct log_line line;
    log_begin(&line, level);
    log_text(&line, "message", message);
    log_end(&line);
}
