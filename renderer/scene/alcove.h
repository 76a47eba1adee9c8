/* The built-in scene that shows occlusion, bounced light and reflections. Its captured colours hold
 * the light of an afternoon, as a photograph's would. */
#pragma once

#include "renderer/scene/surfel.h"

/* A builder with no sink only counts the surfels. */
void alcove_add_surfels(struct surfel_builder *builder);
