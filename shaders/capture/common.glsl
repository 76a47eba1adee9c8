// What every pass that finds the captured light shares. Each invocation takes one item.

#include "shaders/layout/captured_build.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(captured_build_args);

#define TRANSPORT args.transport
#define CAPTURED args.light
#include "shaders/lib/beams.glsl"
#include "shaders/lib/captured_light.glsl"
#include "shaders/lib/harmonics.glsl"
#include "shaders/lib/item.glsl"
#include "shaders/lib/rgbe.glsl"
#include "shaders/lib/trace.glsl"

// The sine of the lowest elevation from which a scene is usually photographed.
const float LOWEST_CAMERA = -0.15;

// From a patch's origin down to the uppermost layer there.
float depth_of_surface(Patch p)
{
    Hit hit;
    return trace(patch_origin(p), -p.normal, p.lift, hit) ? hit.distance : p.lift;
}

bool is_lit_from(vec3 way, vec3 position, vec3 normal, float lift)
{
    bool faces_it = dot(normal, way) > 0.0;
    Hit hit;
    return !trace(raised_towards(position, normal, lift, way), way, faces_it ? 1e9 : 0.0, hit) && faces_it;
}

// What a patch's beams meet.
struct Outlook {
    vec3 bounce;     // the mean captured colour
    float sky_share; // once there is a sky
    float exposure;  // the share that is open to where a camera may have been
};

Outlook outlook_of(Patch p)
{
    vec3 bounce = vec3(0.0);
    vec2 sky = vec2(0.0, 1e-30), exposure = sky;
    for (uint group = 0; p.lift > 0.0 && group < BEAM_GROUPS; group++) {
        uint mask = TRANSPORT.masks.at[group * patch_count() + p.number];
        uvec4 links = load4(TRANSPORT.links, group * patch_count() + p.number);
        [[unroll]] for (uint slot = 0; slot < GROUP_BEAMS; slot++) {
            uint beam = group * GROUP_BEAMS + slot;
            float cosine = dot(args.beams.axes[beam], p.normal), weight = beam_weight(cosine);
            float stopped = stopped_share(beam_bits(mask, slot));
            bool is_high = sign(cosine) * dot(args.beams.axes[beam], args.up) > LOWEST_CAMERA;
            bounce += weight * stopped * rgbe_decode(args.cluster_colors.at[beam_link(links, slot)]);
            sky += weight * (cosine < 0.0 ? args.sky_along[beam].y : args.sky_along[beam].x) * vec2(1.0 - stopped, 1.0);
            exposure += weight * vec2(is_high ? 1.0 - stopped : 0.0, 1.0);
        }
    }
    return Outlook(bounce / exposure.y, sky.x / sky.y, exposure.x / exposure.y);
}
