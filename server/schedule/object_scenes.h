/* The scenes that a request's frames place as objects, each once. */
#pragma once

#include "renderer/draw/request.h"
#include "renderer/params/request.h"

enum { OBJECT_SCENE_LIMIT = 256, FRAME_SPLAT_LIMIT = 4 * SPLAT_LIMIT, NO_KEY = -1 };

/* Where a request names an object. */
struct object_place {
    long key; /* NO_KEY beside the keys */
    int index;
};

struct placed_scene {
    const char *id;
    struct object_place first;
    /* For whoever holds the scene to fill in. */
    struct object_scene source;
    uint32_t splats;
};

/* All zeros is an empty one. Threads may share a filled one. */
struct object_scenes {
    size_t count;
    struct placed_scene *items;
    json_t *indices;      /* from each id, which it owns, to its item */
    uint32_t most_splats; /* in one frame, with the main scene's */
};

/* Free them even after a failure. */
bool object_scenes_list(struct object_scenes *scenes, const struct frame_request *request,
                        struct error *err);
void object_scenes_free(struct object_scenes *scenes);

/* Sets `most_splats`, and refuses a request with a frame past FRAME_SPLAT_LIMIT. */
bool object_scenes_check_splats(struct object_scenes *scenes, const struct frame_request *request,
                                uint32_t main_splats, struct error *err);

/* What a draw takes for one of that request's frames. */
void object_scenes_choose(const struct object_scenes *scenes, const struct objects *objects,
                          struct object_scene chosen[OBJECT_LIMIT]);

/* Says which object an error is about. Returns false. */
bool object_blame(struct object_place place, struct error *err);
