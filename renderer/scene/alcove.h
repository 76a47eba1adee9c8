/* The built-in scene that shows occlusion, bounced light and reflections. Its captured colours hold
 * the light of an afternoon, as a photograph's would. */
#pragma once

#include "renderer/scene/surfel.h"

/* With no sink, it only counts them. */
void alcove_add_surfels(struct surfel_builder *builder);
