/* Searches the served folders. What cannot be read is passed over. */
#pragma once

#include "server/catalog/roots.h"

/* Gives an array of {"id": ...} for each kind: the PATHs in order, each sorted by name, then the
 * built-in ones, then the uploads. The caller owns them; NULL means that memory ran out. */
void scan_all(const struct roots *roots, json_t *lists[CATALOG_KINDS]);

/* The first scene given, else the first built-in one. */
bool scan_default_scene(const struct roots *roots, char id[ID_SIZE], struct error *err);

bool folder_is_scene(const struct path *folder);
