/* Reads a scene file of any supported format. */
#pragma once

#include "renderer/scene/splat.h"

/* What a load will take. */
struct scene_cost {
    uint32_t splats;
    uint64_t host_bytes; /* at its peak */
    uint64_t gpu_bytes;  /* of the packed splats alone */
};

struct scene_file {
    int fd;           /* a regular file; read with pread and never mapped, as it may shrink */
    const char *name; /* its last component, for the extension */
    bool is_whole;    /* as a stored upload is known to be */
    /* Opens a file that this one names (a glTF buffer, a SOG image), relative to its folder, and
     * returns a descriptor that the reader closes, or -1. NULL demands a self-contained file. */
    int (*open_sibling)(void *context, const char *name, struct error *err);
    void *context;
    /* scene_load() calls this, on its own thread, before it takes or unpacks anything large. Each
     * cost replaces the last, and has no splats until they are known. It may wait, or refuse the
     * load. May be NULL. */
    bool (*admit)(void *context, const struct scene_cost *cost, struct error *err);
};

/* The files that a glTF or SOG scene names beside its JSON, as fnmatch() lists alternatives. */
#define SCENE_PART_EXTENSIONS ".bin|.glbin|.glbuf|.spz|.webp"

/* Whether the extension, in any letter case, is that of a scene format. */
bool scene_name_is_supported(const char *name);

/* Faults of the file are ERROR_UNREADABLE and give the cause; the caller adds the file's name. */
bool scene_read(const struct scene_file *file, const struct splat_sink *sink, struct error *err);
