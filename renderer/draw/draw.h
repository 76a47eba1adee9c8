/* One frame's way through the GPU: shadow maps, the layer, shading and compression. */
#pragma once

#include "renderer/draw/lanes.h"
#include "renderer/draw/layer_cache.h"
#include "renderer/draw/request.h"
#include "renderer/image/image.h"

/* Whether the frame needs `scene->normals`, which the caller must then see to. */
bool draw_needs_estimated_normals(const struct draw_request *request);

bool draw_frame(struct lane *lane, struct layer_cache *cache, const struct draw_request *request,
                struct image *image, struct draw_timing *timing, struct error *err);
