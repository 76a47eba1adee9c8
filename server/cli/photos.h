/* Files that go by the names of a data set's photographs. */
#pragma once

#include <limits.h>

#include "renderer/camera/camera_set.h"

/* Looks for a camera's photograph in `folder`, with fewer and fewer of the folders in its name,
 * and with any extension of a PNG or JPEG. */
bool photo_find(const char *folder, const char *name, char path[PATH_MAX]);

/* What {name} stands for, for each camera: its photograph's name with no folder or extension, or
 * more where that is needed to tell them apart. None has a slash or starts with a dot. */
char **photo_names_make(const struct camera_set *cameras, struct error *err);
void photo_names_free(char **names);
