/* Divides space into regions of some thousands of splats, from a sample of them. Each region then
 * fits in a core's cache and is ordered on its own. */
#pragma once

#include "renderer/scene/records.h"

enum { REGION_LIMIT = 8192, REGION_NONE = REGION_LIMIT };

struct region_tree;

struct region_tree *region_tree_create(const struct records *records, struct error *err);
void region_tree_destroy(struct region_tree *tree);
uint32_t region_count(const struct region_tree *tree);

/* Writes the region of each record from `first` on, or REGION_NONE for one that is dropped. */
void regions_find(const struct region_tree *tree, const struct records *records, uint32_t first,
                  uint32_t count, uint16_t *regions);
