// Reads LAYER_SURFACE, and lights its samples.

uint sample_index(uvec2 place)
{
    return place.y * args.width * samples_per_side() + place.x;
}

vec3 ray_of_sample(uvec2 place, out vec3 origin)
{
    return ray_through((vec2(place) + 0.5) / float(samples_per_side()), origin);
}

vec3 position_at(uvec2 place, float depth)
{
    vec3 origin, ray = ray_of_sample(place, origin);
    return point_on_ray(origin, ray, depth);
}

Surface surface_from(uvec4 words, vec3 position)
{
    vec4 finish = has_feature(FEATURE_OBJECTS) ? unpackUnorm4x8(words.w) : vec4(unpackUnorm2x16(words.w), 1.0, 0.0);
    return Surface(position, unpack_direction(words.z),
                   vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x), finish.x, finish.y, finish.z, finish.w);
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

// What shows through a surface pulls the mean depth under it, into its own shadow.
float front_depth(Sample at)
{
    return args.depths.at[args.sample_count + sample_index(at.place)];
}

// Where an outline crosses something behind it, a sample is a blend of two surfaces, and its depth
// lies in the air between them. Returns whether that is so, and gives a sample of each.
bool find_both_surfaces(Sample own, Surface s, out Sample near, out Sample far)
{
    const float CLIFF_SLOPE = 5.0;
    // In voxels. A lower step is within the reach of the patches either side of it.
    const float LEAST_HEIGHT = 6.0;
    float least_thickness = has_feature(FEATURE_CAPTURED) ? 1.5 : 0.75;
    near = far = own;
    if ((own.depth - front_depth(own)) * args.lighting.scale < least_thickness)
        return false;
    vec2 rise = vec2(next_sample(own, ivec2(1, 0)).depth - next_sample(own, ivec2(-1, 0)).depth,
                     next_sample(own, ivec2(0, 1)).depth - next_sample(own, ivec2(0, -1)).depth);
    ivec2 deeper = ivec2(sign(rise) * step(0.4 * abs(rise.yx), abs(rise)));
    float stride = stride_at(vec2(deeper), own.depth) / float(samples_per_side());
    float steep = max(CLIFF_SLOPE * stride, 1e-30);
    near = end_of_cliff(own, -deeper, -steep);
    far = end_of_cliff(own, deeper, steep);
    // A floor seen at a grazing angle is steep too, but its normal says so.
    vec3 across = position_at(far.place, far.depth) - position_at(near.place, near.depth);
    return abs(dot(s.normal, across)) > 0.05 * length(across) && near.place != own.place &&
           (far.depth - near.depth) * args.lighting.scale > LEAST_HEIGHT;
}

// The value of a mode that shade_surface knows. Looked up in the air, a shadow would leave a halo,
// so a blend of two surfaces takes the mix of both.
vec3 lit_value(Sample own, Surface s)
{
    if (!has_feature(FEATURE_SHADOWS))
        return shade_surface(s);
    Sample near = own, far = own;
    bool is_blend = find_both_surfaces(own, s, near, far) && scene_receives_shadows();
    float far_share = is_blend ? (own.depth - near.depth) / (far.depth - near.depth) : 0.0;
    vec3 value = vec3(0.0);
    for (uint round = 0; round < (is_blend ? 2 : 1); round++) {
        Sample at = !is_blend ? own : round == 0 ? near : far;
        float depth = round == 0 ? front_depth(at) : at.depth;
        Surface there = surface_from(load4(args.layer, sample_index(at.place)), scene_receives_shadows() ? position_at(at.place, depth) : s.position);
        if (has_feature(FEATURE_CAPTURED))
            there.base_color = s.base_color;
        value += (round == 0 ? 1.0 - far_share : far_share) * shade_surface(there);
    }
    return value;
}
