/* What is on the GPU, within its memory budget. */
#pragma once

#include "server/catalog/state.h"

/* Refuses a scene that could not fit even alone, so that nothing is read or evicted for it. */
bool residency_could_fit(struct catalog *catalog, const struct scene_cost *cost, struct error *err);

/* For a while, scenes leave room for a frame of so many splats, objects and all. */
void residency_expect_stage(struct catalog *catalog, uint32_t splats);

/* Whether there is a device with room for it to spare. */
bool residency_has_room(struct catalog *catalog, const struct scene_info *info);

/* Needs the lock. Whether new frames must wait, because a load needs its memory. */
bool entry_is_closed(const struct entry *entry);

/* Waits for the renderer, and for a while for room. The caller owns one reference. */
struct resident *resident_create(const struct entry *entry, const struct content *content,
                                 struct error *err);
