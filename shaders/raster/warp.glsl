// Moves and shears a splat so that a pinhole sees it as the lens would, to first order about its
// centre. The rest of the rasteriser then needs to know of no lens.

#include "shaders/lib/lens.glsl"

// Deviations from its centre at which an opaque splat's alpha falls to 1/255.
const float SPLAT_REACH = 3.33;

// A splat's place in the picture and its depth, and how far each of its axes changes those.
struct Image {
    vec2 place;
    float depth;
    vec3 x_row, y_row, depth_row;
};

Image distorted(Image image)
{
    mat2 j;
    vec2 place = distort(args.view.lens, image.place, j);
    return Image(place, image.depth, j[0].x * image.x_row + j[1].x * image.y_row,
                 j[0].y * image.x_row + j[1].y * image.y_row, image.depth_row);
}

Image perspective_image(vec3 p, mat3 axes)
{
    mat3 rows = transpose(axes);
    vec2 slope = p.xy / p.z;
    return Image(slope, p.z, (rows[0] - slope.x * rows[2]) / p.z, (rows[1] - slope.y * rows[2]) / p.z, rows[2]);
}

Image equidistant_image(vec3 p, mat3 axes)
{
    float range = length(p), aside = length(p.xy);
    vec2 outward = aside > 0.0 ? p.xy / aside : vec2(1.0, 0.0);
    float sine = aside / range, cosine = p.z / range, angle = atan(aside, p.z);
    // Straight behind the eye a splat would be drawn out into a whole circle.
    float stretch = angle < 0.01 ? 1.0 : angle / max(sine, cosine < 0.0 ? 0.1 : 0.0);
    vec3 radial = vec3(outward * cosine, -sine) * axes / range;
    vec3 around = vec3(-outward.y, outward.x, 0.0) * axes * (stretch / range);
    return Image(angle * outward, range, outward.x * radial - outward.y * around,
                 outward.y * radial + outward.x * around, p / range * axes);
}

// A panorama is drawn in regions of about half a turn or less. Each takes a splat at the longitude
// that is nearest to its own middle, and no splat is so wide that its next turn would show too.
Image panorama_image(vec3 p, mat3 axes)
{
    float range = length(p), level = length(p.xz);
    vec2 heading = level > 0.0 ? p.xz / level : vec2(0.0, 1.0);
    float sine = p.y / range, cosine = level / range;
    vec2 place = vec2(atan(heading.x, heading.y), atan(p.y, level));
    float middle = (args.region.first_tile_x + 0.5 * args.region.tiles_wide) * args.region.tile_side;
    place.x += 2.0 * PI * round(((middle - args.view.principal.x) / args.view.focal.x - place.x) / (2.0 * PI));

    vec3 east = vec3(heading.y, 0.0, -heading.x) * axes / range;
    vec3 south = vec3(-sine * heading.x, cosine, -sine * heading.y) * axes / range;
    vec2 sizes = vec2(length(east), length(south));
    if (cosine < min(min(sizes.x, sizes.y), 0.5)) { // it lies over a pole, and so at every longitude
        const float ENDLESS = 1e3;
        vec3 across = east - south * (dot(east, south) / (sizes.y * sizes.y));
        float size = sqrt(0.5 * (dot(sizes, sizes) + cosine * cosine));
        return Image(vec2(place.x, sign(sine) * 0.5 * PI), range, across * (ENDLESS / max(length(across), 1e-20)),
                     south * (size / sizes.y), vec3(0.0));
    }
    float region_angle = args.view.region_width_limit / args.view.focal.x;
    float widest = max(PI - 0.5 * region_angle, 0.25 * PI) / SPLAT_REACH;
    return Image(place, range, east / max(cosine, max(sizes.x / widest, 1e-20)), south, p / range * axes);
}

void warp_for_pinhole(inout vec3 position, inout mat3 axes)
{
    uint kind = args.view.lens.kind;
    Image image = kind == LENS_EQUIRECT
                      ? panorama_image(position, axes)
                      : distorted(kind == LENS_FISHEYE ? equidistant_image(position, axes)
                                                       : perspective_image(position, axes));
    position = image.depth * vec3(image.place, 1.0);
    axes = transpose(mat3(image.depth * image.x_row + image.place.x * image.depth_row,
                          image.depth * image.y_row + image.place.y * image.depth_row, image.depth_row));
}
