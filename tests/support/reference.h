/* A slow renderer in double precision, written from the definitions and sharing no code with the
 * shaders. It blends until 1e-12 of the light is left and knows nothing of tiles. It leaves out
 * maps, shadows, estimated normals, and tone curves other than Reinhard's. */
#pragma once

#include "renderer/image/image.h"
#include "renderer/plan/frame.h"
#include "tests/support/cloud.h"

/* IMAGE_FLOAT for a float format, else IMAGE_RGBA8. It lasts as long as the test. */
struct image reference_draw(const struct cloud *cloud, const struct frame *frame);
