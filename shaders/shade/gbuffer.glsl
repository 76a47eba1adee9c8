// Reads LAYER_SURFACE, and finds how much of the suns its samples see.

uint sample_index(uvec2 place)
{
    return place.y * args.width * samples_per_side() + place.x;
}

vec3 ray_through(vec2 pixel)
{
    return args.ray_from_pixel * vec3(pixel, 1.0);
}

vec3 position_at(uvec2 place, float depth)
{
    return depth * ray_through((vec2(place) + 0.5) / float(samples_per_side()));
}

Surface surface_from(uvec4 words, vec3 position)
{
    vec2 finish = unpackUnorm2x16(words.w);
    return Surface(position, unpack_direction(words.z),
                   vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x), finish.x, finish.y);
}

struct Sample {
    uvec2 place;
    float depth;
};

// Gives the sample itself where the next one is empty or outside the frame.
Sample next_sample(Sample from, ivec2 way)
{
    ivec2 last = ivec2(args.width, args.height) * int(samples_per_side()) - 1;
    uvec2 place = clamp(ivec2(from.place) + way, ivec2(0), last);
    float depth = args.depths.at[sample_index(place)];
    return depth == 0.0 ? from : Sample(place, depth);
}

// Walks for as long as each step changes the depth by more than `steep`, and in its sense.
Sample end_of_cliff(Sample at, ivec2 way, float steep)
{
    for (uint i = 0; i < 6 * samples_per_side(); i++) {
        Sample next = next_sample(at, way);
        if ((next.depth - at.depth) / steep < 1.0)
            break;
        at = next;
    }
    return at;
}

// What shows through a surface pulls the blended depth under it, into its own shadow. The front
// depth moves in steps, from splat to splat, so it serves only as a bound.
vec3 surfaced(Sample at, vec3 normal)
{
    vec3 ray = position_at(at.place, 1.0);
    float front = args.depths.at[args.sample_count + sample_index(at.place)];
    return ray * min(at.depth, front + 1.5 * args.splat_size / max(-dot(normal, ray), 0.2));
}

// Where an outline crosses something behind it, the blended depth lies in the air between the two,
// and a halo would show wherever the light there differs. Such a sample mixes the two surfaces.
vec2 suns_seen_by(Sample own, Surface s)
{
    const float CLIFF_SLOPE = 5.0;
    if (!has_feature(FEATURE_SHADOWS))
        return suns_seen_from(s.position, s.normal);
    vec2 rise = vec2(next_sample(own, ivec2(1, 0)).depth - next_sample(own, ivec2(-1, 0)).depth,
                     next_sample(own, ivec2(0, 1)).depth - next_sample(own, ivec2(0, -1)).depth);
    ivec2 deeper = ivec2(sign(rise) * step(0.4 * abs(rise.yx), abs(rise)));
    float steep = CLIFF_SLOPE * own.depth * length(args.ray_from_pixel * vec3(deeper, 0.0)) /
                  float(samples_per_side());
    steep = max(steep, 1e-30);
    Sample near = end_of_cliff(own, -deeper, -steep), far = end_of_cliff(own, deeper, steep);
    // A floor seen at a grazing angle is steep too, but its normal says so.
    vec3 to_far = position_at(far.place, far.depth) - s.position;
    bool is_between = abs(dot(s.normal, to_far)) > 0.05 * length(to_far) && near.place != own.place &&
                      far.place != own.place;

    float far_share = is_between ? (own.depth - near.depth) / (far.depth - near.depth) : 0.0;
    vec2 seen = vec2(0.0);
    for (uint side = 0; side < (is_between ? 2 : 1); side++) {
        Sample at = !is_between ? own : side == 0 ? near : far;
        vec3 normal = unpack_direction(args.layer.at[sample_index(at.place)].z);
        seen += (side == 0 ? 1.0 - far_share : far_share) * suns_seen_from(surfaced(at, normal), normal);
    }
    return seen;
}
