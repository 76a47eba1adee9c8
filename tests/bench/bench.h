/* What one run of the benchmark was asked for. */
#pragma once

#include <limits.h>

#include "renderer/base/error.h"

enum user { USER_MAIN, USER_EXPORTER, USER_LOADER, USER_COUNT };
enum { TOKEN_SIZE = 33, CLIENT_LIMIT = 256 };

struct size {
    int width, height;
};

struct bench {
    char program[PATH_MAX]; /* relightd */
    const char *object;     /* the scene that is moved over the others, or NULL for a built-in */
    const char *rows;       /* patterns, separated by commas */
    struct size size;
    double ms; /* that each measurement lasts */
    unsigned clients;
    bool runs_commands;        /* each request of a row goes through the command line too */
    char folder[PATH_MAX / 2]; /* private, and removed at the end */
    char tokens[USER_COUNT][TOKEN_SIZE];
};

bool bench_wants(const struct bench *bench, const char *row);

/* Makes the folder, with a token file named "tokens" and an empty folder named "maps". */
bool bench_prepare(struct bench *bench, struct error *err);

struct path {
    char text[PATH_MAX];
};

struct path bench_path(const struct bench *bench, const char *name);
/* Removes a folder and all that is in it. */
void remove_tree(const char *path);
