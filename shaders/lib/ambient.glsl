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
    float lift;  // from the point to just above that surface
    vec3 diffuse_sky, specular_sky;       // the shares of the map that reach each lobe
    vec3 diffuse_bounce, specular_bounce; // the mean radiance of surfaces over each
    Captured captured; // with FEATURE_CAPTURED
};

// Times `weight`.
Ambient in_the_open(vec3 normal, float weight)
{
    return Ambient(weight * normal, weight, vec3(weight), vec3(weight), vec3(0.0), vec3(0.0), captured_in_the_open(weight));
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
    if (has_feature(FEATURE_CAPTURED))
        add_captured(sum.captured, p.number, weight);
}

const float SHUT_IN_WEIGHT = 0.12;

// Objects are in range wherever they stand.
Ambient ambient_at(vec3 position, vec3 normal, vec3 v, float of_objects)
{
    // With no patch near, a point is in the open.
    float total = 1e-8, weight;
    Ambient sum = in_the_open(normal, total);
    FOR_EACH_TAP(corner, 8, { Patch p = patch_round(position, normal, v, corner, has_feature(FEATURE_CAPTURED), weight); add_patch(sum, total, p, weight, position); })
    // What the eye sees is not shut in. Such a point shows through a thin spot, which lies on the way.
    for (float way = 2.5; total < SHUT_IN_WEIGHT && way < 6.0; way += 2.5) {
        Patch p = patch_facing(cell_at(ivec3(floor(clamp(position + way * v, -2.0, 1e4)))), normal + v);
        add_patch(sum, total, p, p.lift > 0.0 ? min(p.openness * p.openness * 8.0, 1.0) * 2.0 * (SHUT_IN_WEIGHT - total) : 0.0, position);
    }
    float inside = max(share_in_range(position), of_objects);
    if (total < 1e-3 && inside > 0.0) {
        Patch p = stray_patch(position, normal + v, weight);
        add_patch(sum, total, p, weight * inside * (1.0 - 1e3 * total), position);
    }
    float share = inside / total;
    return Ambient(normalize(sum.normal), sum.lift / total, sum.diffuse_sky * share + (1.0 - inside),
                   sum.specular_sky * share + (1.0 - inside), sum.diffuse_bounce * share, sum.specular_bounce * share,
                   mean_captured(sum.captured, total, inside));
}

vec3 radiance_at(vec3 position, vec3 normal)
{
    vec4 sum = vec4(0.0, 0.0, 0.0, 1e-7);
    for (uint corner = 0; corner < 8; corner++) {
        float weight;
        Patch p = patch_round(position, normal, normal, corner, has_feature(FEATURE_CAPTURED), weight);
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
