// What the passes of shaders/layout/fusion.h share. Each invocation takes one item.

#include "shaders/lib/splat.glsl"

#include "shaders/layout/fusion.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(fusion_args);

#include "shaders/lib/item.glsl"

// Training blurs every splat a little, so that the thinnest needle still shows.
const float LEAST_SCALE = 0.3;
const float POINT_LIMIT = 1024.0; // of one splat in one view

struct Blob {
    vec3 centre;
    mat3 axes;   // one deviation long
    float depth; // optical, at its centre; 0 if it takes no part
};

Blob load_blob(uint splat)
{
    Words planes = args.chunks.at[splat / CHUNK_SPLATS].planes;
    Shape shape = splat_shape(planes, splat % CHUNK_SPLATS);
    vec3 centre = clamp((splat_position(planes, splat % CHUNK_SPLATS) - args.centre) * args.pixels_per_unit, -1e6, 1e6);
    vec3 scale = clamp(shape.scale * args.pixels_per_unit, LEAST_SCALE, float(args.side));
    mat3 r = shape.rotation;
    return Blob(centre, mat3(r[0] * scale.x, r[1] * scale.y, r[2] * scale.z),
                length(centre) < 0.5 * float(args.side) ? optical_depth(shape.opacity) : 0.0);
}

// A splat as one view sees it: flattened to the plane on which it is densest along each ray.
struct Footprint {
    vec3 centre;
    mat2x3 axes;
    float area; // times its optical depth
};

Footprint footprint_of(Blob blob, uint view)
{
    mat3 seen = args.views[view] * blob.axes, rows = transpose(seen);
    vec3 unseen = cross(rows[0], rows[1]), first = normalize(rows[0]);
    float area = max(length(unseen), 1e-6);
    return Footprint(args.views[view] * blob.centre + vec3(0.5, 0.5, 1.0) * float(args.side),
                     mat2x3(seen * first, seen * cross(unseen / area, first)), 2.0 * PI * area * blob.depth);
}

// Two numbers from 0 to 1 that owe nothing to those of any other splat or view.
vec2 chance_of(uint splat, uint view)
{
    uint word = splat * FUSION_VIEWS + view;
    [[unroll]] for (uint round = 0; round < 3; round++)
        word = (word ^ word >> 15) * 0x2c1b3c6du + 0x9e3779b9u;
    return (vec2(word >> 16, (word ^ word >> 16) & 0xffff) + 0.5) / 65536.0;
}

// Even steps of `share` from 0 to 1, each a golden angle on, are spread as the splat's density is.
vec3 point_of(Footprint f, float share, float turns)
{
    float angle = 2.0 * PI * fract(turns);
    return f.centre + f.axes * vec2(cos(angle), sin(angle)) * sqrt(-2.0 * log(1.0 - 0.98 * share));
}

bool is_in_map(vec2 place)
{
    return all(greaterThanEqual(place, vec2(0.0))) && all(lessThan(place, vec2(args.side)));
}

// Maps count from the first view of the round.
uint pixel_index(uint map, vec2 place)
{
    uvec2 pixel = uvec2(clamp(place, 0.0, float(args.side - 1)));
    return (map * args.side + pixel.y) * args.side + pixel.x;
}
