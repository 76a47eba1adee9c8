/* The size of a data set's photograph, from its header. */
#pragma once

#include "renderer/camera/camera_set.h"
#include "server/catalog/roots.h"

/* Of a PNG or JPEG, whose extension `name` may leave out. Zeros if none can be read. */
struct photo_size photo_size_find(const struct path *folder, const char *name);
