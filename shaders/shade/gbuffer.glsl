// Reads LAYER_SURFACE, and lights its samples.

#include "shaders/lib/depth_pair.glsl"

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

// The median, or for shadows a packed DepthPair.
float second_depth(uvec2 place)
{
    return args.depths.at[args.sample_count + sample_index(place)];
}

// 1 where two layers of a capture are two surfaces. Its layers lie deeper than those of stored materials.
float layers_apart(DepthPair pair)
{
    return smoothstep(16.0, 32.0, pair.gap * args.lighting.scale);
}

// How far the sample's normal is not that of its near (0) or far (1) surface.
float foreign_share(float end, DepthPair pair, float front, float apart)
{
    // A capture's normal is its front's.
    if (is_capture())
        return layers_apart(pair) * smoothstep(0.05, 0.35, abs(end - front));
    return apart * smoothstep(0.05, 0.35, abs(end - pair.far_share));
}

// The value of a mode that shade_surface knows. With shadows, it is the mix of a sample's two surfaces.
vec3 lit_value(uvec2 place, float depth, Surface s)
{
    DepthPair pair = scene_receives_shadows() ? unpack_depth_pair(second_depth(place)) : DepthPair(0.0, 0.0);
    // Within a few voxels they are the layers of one surface, which is lit near its front.
    float apart = has_feature(FEATURE_SHADOWS) ? smoothstep(4.0, 12.0, pair.gap * args.lighting.scale) : 0.0;
    float front = pair.far_share * pair.far_share * (pair.far_share * pair.far_share);
    // Faint haze takes the light of what lies behind it, and what barely shows through takes the front's.
    // A capture's surface is often half clear, over a second layer that is part of it.
    float hidden = is_capture() ? mix(0.6, 0.3, layers_apart(pair)) : 0.1;
    float far_weight = apart > 0.0 ? smoothstep(hidden, 0.9, pair.far_share) : 0.0;
    vec4 sum = vec4(0.0);
    for (float end = floor(far_weight); end <= ceil(far_weight); end++) {
        s.position = position_at(place, depth + pair.gap * (mix(front, end, apart) - pair.far_share));
        float foreign = foreign_share(end, pair, front, apart), support;
        vec3 value = shade_surface(s, foreign, support);
        // A capture's far one may lie inside a body, where trainers fake reflections.
        float trust = is_capture() && end > 0.0 ? 0.01 + support * support : 0.2 + 0.8 * support;
        float weight = trust * (end > 0.0 ? far_weight : 1.0 - far_weight);
        sum += weight * vec4(value, 1.0);
    }
    return sum.rgb / sum.a;
}
