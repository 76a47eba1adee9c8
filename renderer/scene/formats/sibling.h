/* Files that a scene file names. */
#pragma once

#include "renderer/base/source.h"
#include "renderer/scene/reader.h"

/* On success the caller closes `source->fd`. Errors name the sibling. */
bool sibling_open(const struct scene_file *file, const char *name, struct source *source,
                  struct error *err);
