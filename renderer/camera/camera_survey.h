#pragma once

#include "renderer/camera/camera_set.h"

/* Fills in `set->survey`. */
bool camera_set_survey(struct camera_set *set, struct error *err);
