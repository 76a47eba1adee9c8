// What the patches round a point say of it: where its surface ends, and the light that it gets
// from all round. Points are in the grid.
#ifndef LIB_AMBIENT
#define LIB_AMBIENT

#include "shaders/layout/light.h"
#include "shaders/lib/rgbe.glsl"
#include "shaders/lib/trace.glsl"

struct Ambient {
    vec3 normal; // of the surface, with no finer detail than a cell
    float lift;  // from the point to just above that surface
    vec3 diffuse_sky, specular_sky;       // the shares of the map that reach each lobe
    vec3 diffuse_bounce, specular_bounce; // the mean radiance of surfaces over each
    // With FEATURE_CAPTURED, from `captured_light.patches`:
    vec3 captured_bounce, base_color;
    vec4 captured_shares;
};

const vec4 OPEN_SHARES = vec4(1.0, MATTE_ROUGHNESS, 1.0, 0.0);

// Times `weight`.
Ambient in_the_open(vec3 normal, float weight)
{
    return Ambient(weight * normal, weight, vec3(weight), vec3(weight), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0),
                   weight * OPEN_SHARES);
}

// One of the eight cells round a point that is seen from `v`, and its weight.
Patch patch_round(vec3 position, vec3 normal, vec3 v, uint corner, out float weight)
{
    vec3 place = clamp(0.5 * position - 0.5, -2.0, 1e4);
    ivec3 offset = corner_place(corner);
    vec3 nearness = abs(vec3(1 - offset) - fract(place));
    Patch p = patch_facing(cell_at(2 * (ivec3(floor(place)) + offset)), normal + v);
    // A patch that lies well below the point belongs to another surface behind it.
    float below = max(dot(position - p.centre, p.normal) - p.lift, 0.0), turn = max(dot(p.normal, normal), 0.0);
    // One that is shut in lies in a gap between two layers, unless all round are shut in too.
    float trust = (turn * turn + 0.02) * (0.005 + min(p.openness, 0.1)) * 10.0;
    // Of the layers of a capture, the outer ones are what was seen.
    trust *= has_feature(FEATURE_CAPTURED) ? 1.0 + 30.0 * p.openness * p.openness : 1.0;
    weight = p.lift > 0.0 ? nearness.x * nearness.y * nearness.z * trust / (1.0 + 4.0 * below * below) : 0.0;
    return p;
}

// For a point in the air, as the blend of two surfaces or a faint splat is: some patch nearby.
Patch stray_patch(vec3 position, vec3 normal, out float weight)
{
    ivec3 voxel = ivec3(floor(clamp(position, -2.0, 1e4)));
    uint word = TRANSPORT.grid.at[grid_index(voxel >> 2)];
    uint cell = TRANSPORT.bricks.at[word >> 8].w >> 8;
    Patch p = patch_facing((word & 0xff) < BRICK_DISTANCE_LIMIT ? cell : NOWHERE, normal);
    weight = p.lift > 0.0 ? 1e-5 : 0.0;
    return p;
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
    if (!has_feature(FEATURE_CAPTURED))
        return;
    words = load4(CAPTURED.patches, p.number);
    sum.captured_bounce += weight * rgbe_decode(words.x);
    sum.base_color += weight * rgbe_decode(words.y);
    sum.captured_shares += weight * unpackUnorm4x8(words.z);
}

const float SHUT_IN_WEIGHT = 0.12;

Ambient ambient_at(vec3 position, vec3 normal, vec3 v)
{
    // With no patch near, a point is in the open.
    float total = 1e-8, weight;
    Ambient sum = in_the_open(normal, total);
    FOR_EACH_TAP(corner, 8, { Patch p = patch_round(position, normal, v, corner, weight); add_patch(sum, total, p, weight, position); })
    // What the eye sees is not shut in. Such a point shows through a thin spot, which lies on the way.
    for (float way = 2.5; total < SHUT_IN_WEIGHT && way < 6.0; way += 2.5) {
        Patch p = patch_facing(cell_at(ivec3(floor(clamp(position + way * v, -2.0, 1e4)))), normal + v);
        add_patch(sum, total, p, p.lift > 0.0 ? min(p.openness * p.openness * 8.0, 1.0) * 2.0 * (SHUT_IN_WEIGHT - total) : 0.0, position);
    }
    // Past the range nothing blocks the sky. The change is gradual, so that no line shows.
    float inside = 1.0 - smoothstep(0.85, 1.0, length((position - TRANSPORT.subject) * TRANSPORT.per_range));
    if (total < 1e-3 && inside > 0.0) {
        Patch p = stray_patch(position, normal + v, weight);
        add_patch(sum, total, p, weight * inside * (1.0 - 1e3 * total), position);
    }
    float share = inside / total;
    return Ambient(normalize(sum.normal), sum.lift / total, sum.diffuse_sky * share + (1.0 - inside),
                   sum.specular_sky * share + (1.0 - inside), sum.diffuse_bounce * share, sum.specular_bounce * share,
                   sum.captured_bounce * share, sum.base_color / total, sum.captured_shares * share + OPEN_SHARES * (1.0 - inside));
}

vec3 radiance_at(vec3 position, vec3 normal)
{
    vec4 sum = vec4(0.0, 0.0, 0.0, 1e-7);
    for (uint corner = 0; corner < 8; corner++) {
        float weight;
        Patch p = patch_round(position, normal, normal, corner, weight);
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
