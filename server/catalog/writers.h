/* Whether a program has a file open for writing. Every function is thread safe. */
#pragma once

#include <jansson.h>
#include <pthread.h>

enum writer { WRITER_NONE, WRITER_AT_WORK, WRITER_UNKNOWN };

struct writers {
    pthread_mutex_t lock;
    int inotify; /* -1 until a folder is watched */
    int last_watch;
    json_t *files; /* "WATCH/NAME": whether it has been written and not closed since */
};

void writers_init(struct writers *writers);
void writers_free(struct writers *writers);

/* Linux tells of a file's writers only to its owner. So in a folder that other accounts can write
 * to, this starts to follow what they write and close. */
void writers_watch(struct writers *writers, int folder_fd);

enum writer writers_find(struct writers *writers, int fd);

/* Since the last write. A date in the future counts as that far back. */
double seconds_quiet(int fd);
