// A splat as light meets it: flattened to its two longest axes, and covered with a lattice of points.

#include "shaders/lib/estimated_normal.glsl"

const float LATTICE_REACH = 2.2; // in deviations
const float LATTICE_SIDE_LIMIT = 720.0;
const float LEAST_OPACITY = 0.02;

struct Caster {
    Words planes;
    uint index; // in its chunk
    vec3 centre;
    mat2x3 axes; // one deviation long
    vec3 thin_axis;
    bool is_flat;
    float thickness; // a deviation, in voxels
    float opacity;
    uvec2 lattice; // points each way; none if it does not cast
};

bool casts(vec3 stored)
{
    return all(greaterThanEqual(stored, args.casters.crop_low)) &&
           all(lessThanEqual(stored, args.casters.crop_high)) &&
           distance(stored, args.casters.centre) <= args.casters.range &&
           dot(args.casters.ceiling, vec4(stored - args.casters.centre, 1.0)) <= 0.0;
}

// `spacing` is that of its points, in voxels.
Caster load_caster(uint splat, float spacing)
{
    Caster c;
    c.planes = args.casters.chunks.at[splat / CHUNK_SPLATS].planes;
    c.index = splat % CHUNK_SPLATS;
    vec3 stored = splat_position(c.planes, c.index);
    c.centre = args.casters.to_grid * (stored - args.casters.centre) + args.casters.place;

    Shape shape = splat_shape(c.planes, c.index);
    vec3 s = shape.scale;
    mat3 r = shape.rotation;
    if (args.casters.surfels != 0) {
        s.z = 0.0;
    } else if (s.x < min(s.y, s.z)) {
        s = s.yzx;
        r = mat3(r[1], r[2], r[0]);
    } else if (s.y < s.z) {
        s = s.zxy;
        r = mat3(r[2], r[0], r[1]);
    }
    c.axes = args.casters.to_grid * mat2x3(r[0] * s.x, r[1] * s.y);
    c.thin_axis = r[2];
    c.is_flat = s.z < 0.15 * min(s.x, s.y);
    c.thickness = s.z * length(args.casters.to_grid * c.thin_axis);
    c.opacity = shape.opacity;
    vec2 span = 2.0 * LATTICE_REACH * vec2(length(c.axes[0]), length(c.axes[1]));
    c.lattice = uvec2(clamp(span / spacing + 0.5, 1.0, LATTICE_SIDE_LIMIT));
    if (c.opacity < LEAST_OPACITY || !casts(stored))
        c.lattice = uvec2(0);
    return c;
}

// A stored normal may come from a normal map, so a flat splat's own plane counts for more.
vec3 caster_normal(Caster c, uint splat)
{
    vec3 normal = c.thin_axis;
    float overhang;
    if (args.casters.normal_plane != 0) {
        vec3 stored = unpack_direction(plane_word(c.planes, args.casters.normal_plane, c.index));
        normal = !c.is_flat ? stored : dot(stored, normal) < 0.0 ? -normal : normal;
    } else if (uint64_t(args.casters.estimated_normals) != 0) {
        normal = unpack_estimated_normal(args.casters.estimated_normals.at[splat], overhang);
    }
    return normalize(args.casters.normal_to_grid * normal);
}

// Of the normal distribution, within 0.0002.
vec2 share_below(vec2 x)
{
    return 1.0 / (1.0 + exp(-x * (1.5976 + 0.070566 * x * x)));
}

// Gives a point's place, and its part of the splat's weight.
vec3 caster_point(Caster c, uint point, out uint weight)
{
    vec2 width = 2.0 * LATTICE_REACH / vec2(c.lattice);
    vec2 low = vec2(point % c.lattice.x, point / c.lattice.x) * width - LATTICE_REACH;
    vec2 share = share_below(low + width) - share_below(low);
    float whole = 2.0 * PI * length(cross(c.axes[0], c.axes[1])) * optical_depth(c.opacity);
    weight = uint(min(whole * share.x * share.y, 16.0) * WEIGHT_UNIT + 0.5);
    return c.centre + c.axes * (low + 0.5 * width);
}
