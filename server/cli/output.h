/* Writes the commands' files, so that none is ever partial under its final name. */
#pragma once

#include "renderer/image/encode.h"

#define OUTPUT_STDOUT "-"

/* Whether `path` is standard output, or a device or pipe: something that is not replaced. */
bool output_is_stream(const char *path);

/* Refuses, as wrong usage, binary data for a terminal and a path that is one of the inputs. */
bool output_check(const char *path, char *const *inputs, size_t input_count, struct error *err);

/* Whether the two are in one folder, which exists. */
bool output_is_beside(const char *path, const char *other);

/* Makes the folders above `path`, and fails if no file can be put there. */
bool output_prepare(const char *path, struct error *err);

/* Prepares and writes. For one thread at a time. */
bool output_write(const char *path, const struct image_file *file, struct error *err);

struct output_source {
    /* Lends the next piece, which is empty at the end. */
    bool (*next)(void *context, struct image_file *piece, struct error *err);
    void *context;
};

/* The same for a file that is made as it is written. */
bool output_write_pieces(const char *path, struct output_source source, struct error *err);

/* Whether `pattern` holds %d, %Nd or %0Nd. Any other % stands for itself. */
bool output_is_numbered(const char *pattern);

/* A numbered pattern's name for one frame, in PATH_MAX bytes. */
bool output_number(const char *pattern, int number, char *path, struct error *err);

/* Whether `pattern` holds {name}. */
bool output_is_named(const char *pattern);

/* Puts `name` for each {name}, in PATH_MAX bytes. */
bool output_name(const char *pattern, const char *name, char *path, struct error *err);
