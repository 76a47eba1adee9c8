/* view.json: a scene's own defaults, as a JSON object of frame parameters. */
#pragma once

#include "server/catalog/locate.h"

#define VIEW_FILE "view.json"

struct view {
    char name[NAME_MAX + 1]; /* empty if the scene has none */
    struct error fault;      /* ERROR_NONE if it can be used */
    struct frame_params params;
    uint64_t digest;
};

/* Whether a file is view.json or NAME.view.json. */
bool is_view_name(const char *name);

/* Fills in an all-zero view. Fails only where the system does. */
bool view_find(const struct location *scene, struct view *view, struct error *err);
/* Faults of the file are ERROR_UNREADABLE. */
bool view_read(int fd, struct view *view, struct error *err);

static inline bool view_is_usable(const struct view *view)
{
    return view->name[0] && view->fault.kind == ERROR_NONE;
}
