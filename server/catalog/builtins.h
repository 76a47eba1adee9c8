/* The ids that need no file. */
#pragma once

#include "server/catalog/catalog.h"

/* Ends with NULL. The first scene is the default where no PATH holds one. */
const char *const *builtin_ids(enum catalog_kind kind);
bool is_builtin_id(enum catalog_kind kind, const char *id);
struct scene *builtin_scene(const char *id, struct error *err);
