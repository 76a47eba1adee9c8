// What the patches round a point say of it: where its surface ends, and the light that it gets
// from all round. Points are in the grid.
#ifndef LIB_AMBIENT
#define LIB_AMBIENT

#include "shaders/layout/light.h"
#include "shaders/lib/captured_light.glsl"
#include "shaders/lib/patches_round.glsl"
#include "shaders/lib/rgbe.glsl"
#include "shaders/lib/trace.glsl"

struct Ambient {
    vec3 normal; // of the surface, with no finer detail than a cell
    float bend;  // the spread of its patches' normals, in radians
    float lift;  // from the point to just above that surface
    vec3 diffuse_sky, specular_sky;       // the shares of the map that reach each lobe
    vec3 diffuse_bounce, specular_bounce; // the mean radiance of surfaces over each
    Captured captured; // with FEATURE_CAPTURED
    float support; // 1 on an open surface, and 0 in the air or shut in
};

bool is_capture()
{
    return has_feature(FEATURE_CAPTURED) || has_feature(FEATURE_SHADOWS) && args.lighting.is_capture != 0;
}

// Times `weight`.
Ambient in_the_open(vec3 normal, float weight)
{
    return Ambient(weight * normal, 0.0, weight, vec3(weight), vec3(weight), vec3(0.0), vec3(0.0), captured_in_the_open(weight), 1.0);
}

// Some cell in or near one of four bricks round a point, or NOWHERE, with the weights of a simplex.
uint cell_nearby(vec3 position, uint corner, out float nearness)
{
    vec3 place = clamp(position / float(BRICK_SIDE) - 0.5, -2.0, 1e4), within = fract(place);
    vec3 is_after = step(within, within.yzx);
    is_after.z = is_after.x == is_after.y ? 1.0 - is_after.x : is_after.z;
    vec3 offset = step(is_after + 1.0 - is_after.zxy, vec3(float(corner) - 0.5));
    vec3 passed = mix(vec3(1.0), within, offset), ahead = within * (1.0 - offset);
    nearness = min(min(passed.x, passed.y), passed.z) - max(max(ahead.x, ahead.y), ahead.z);
    uint word = TRANSPORT.grid.at[grid_index(ivec3(floor(place) + offset))];
    uint cell = TRANSPORT.bricks.at[word >> 8].w >> 8;
    return (word & 0xff) < BRICK_DISTANCE_LIMIT ? cell : NOWHERE;
}

// For a patch that stands in for a missing one. The top of a thin wall gets some of both its sides.
float stand_in_weight(Patch p, vec3 normal, vec3 v)
{
    float facing = smoothstep(-0.8, 0.8, dot(p.normal, normal + v));
    return p.lift > 0.0 ? facing * share_facing(p, v) * (0.01 + min(8.0 * p.openness * p.openness, 1.0)) : 0.0;
}

void add_patch(inout Ambient sum, inout float total, Patch p, float weight, vec3 position)
{
    uvec4 words = load4(args.lighting.ambient, p.number);
    weight = words.x == AMBIENT_UNKNOWN ? 0.0 : weight;
    total += weight;
    sum.normal += weight * p.normal;
    sum.lift += weight * clamp(p.lift - dot(position - p.centre, p.normal), 0.3, p.lift + 6.0);
    sum.diffuse_sky += weight * rgbe_decode(words.x);
    sum.diffuse_bounce += weight * rgbe_decode(words.y);
    if (!has_feature(FEATURE_MATTE)) {
        sum.specular_sky += weight * rgbe_decode(words.z);
        sum.specular_bounce += weight * rgbe_decode(words.w);
    }
    if (has_feature(FEATURE_CAPTURED))
        add_captured(sum.captured, p.number, weight);
}

const float SHUT_IN_WEIGHT = 0.12;

// Objects are in range wherever they stand.
Ambient ambient_at(vec3 position, vec3 normal, vec3 v, float of_objects)
{
    // With no patch near, a point is in the open.
    float total = 1e-8, doubt = 0.0, weight;
    Ambient sum = in_the_open(normal, total);
    float inside = max(share_in_range(position), of_objects);
    if (inside > 0.0) {
        FOR_EACH_TAP(corner, 8, { Patch p = patch_round(position, normal, v, corner, is_capture(), weight, doubt); add_patch(sum, total, p, weight, position); })
    }
    float lacking = max(SHUT_IN_WEIGHT - total, 0.0) + doubt;
    float support = is_capture() ? total / (total + 2.0) : smoothstep(0.0, 0.3, total);
    // What the eye sees is not shut in: such a point shows through a thin spot, which lies on the way.
    // A point in the air, as a faint splat is, has no patch of its own either.
    for (uint corner = 0; corner < 4 && lacking * inside > 0.0; corner++) {
        uint cell = cell_nearby(position + 3.0 * v, corner, weight);
        uvec4 words = cell_words(cell);
        FOR_EACH_TAP(side, 2, {
            Patch p = unpack_patch(words, cell == NOWHERE ? 0 : cell, side);
            add_patch(sum, total, p, 2.0 * lacking * inside * weight * stand_in_weight(p, normal, v), position);
        })
    }
    float share = inside / total, bend = sqrt(max(1.0 - dot(sum.normal / total, sum.normal / total), 0.0));
    return Ambient(normalize(sum.normal), bend, sum.lift / total, sum.diffuse_sky * share + (1.0 - inside),
                   sum.specular_sky * share + (1.0 - inside), sum.diffuse_bounce * share, sum.specular_bounce * share,
                   mean_captured(sum.captured, total, inside), mix(1.0, support, inside));
}

vec3 radiance_at(vec3 position, vec3 normal)
{
    vec4 sum = vec4(0.0, 0.0, 0.0, 1e-7);
    for (uint corner = 0; corner < 8; corner++) {
        float weight, doubt = 0.0;
        Patch p = patch_round(position, normal, normal, corner, is_capture(), weight, doubt);
        sum += weight * vec4(rgbe_decode(args.lighting.radiance.at[p.number]), 1.0);
    }
    return sum.rgb / sum.a;
}

// A patch's beams are too wide for a polished surface, which follows its own mirror ray instead.
void sharpen_reflection(inout Ambient ambient, vec3 position, vec3 mirror, float roughness)
{
    float sharpness = 1.0 - smoothstep(MIRROR_ROUGHNESS, SATIN_ROUGHNESS, roughness);
    if (sharpness <= 0.0)
        return;
    // A bump may turn the ray under the surface, which has no such bump.
    vec3 direction = normalize(mirror + max(0.05 - dot(mirror, ambient.normal), 0.0) * ambient.normal);
    vec3 above = position + ambient.lift * ambient.normal;
    Hit hit;
    bool is_stopped = trace(above, direction, 1e9, hit);
    vec3 radiance = vec3(0.0);
    if (is_stopped)
        radiance = radiance_at(above + hit.distance * direction, hit.normal);
    ambient.specular_sky = mix(ambient.specular_sky, vec3(is_stopped ? 0.0 : 1.0), sharpness);
    ambient.specular_bounce = mix(ambient.specular_bounce, radiance, sharpness);
}

#endif
