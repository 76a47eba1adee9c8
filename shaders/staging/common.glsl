// What the passes of shaders/layout/staging.h share. Each invocation takes one item.

#include "shaders/lib/splat.glsl"

#include "shaders/layout/staging.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(staging_args);

#define TRANSPORT args.transport
#define CAPTURED args.light
#include "shaders/lib/captured_light.glsl"
#include "shaders/lib/item.glsl"
#include "shaders/lib/patches_round.glsl"

// Also gives the sum of the patches' weights. With no patch near, a point is in the open.
Captured captured_at(vec3 position, vec3 normal, float inside, out float total)
{
    total = 1e-8;
    Captured sum = captured_in_the_open(total);
    for (uint corner = 0; corner < 8; corner++) {
        float weight, doubt = 0.0;
        Patch p = patch_round(position, normal, normal, corner, true, weight, doubt);
        add_captured(sum, p.number, weight);
        total += weight;
    }
    return mean_captured(sum, total, inside);
}
