/* Tells people what they have, when it is not a splat scene, and what to do. All return false. */
#pragma once

#include "renderer/base/bytes.h"

bool refuse_mesh(struct error *err);
bool refuse_point_cloud(struct error *err);
bool refuse_checkpoint(struct error *err);

/* Whether a file that starts with `head` is of no kind known to be something else. */
bool check_not_foreign(const struct bytes *head, struct error *err);
