#version 460
#extension GL_GOOGLE_include_directive : require
// A splat's normal is the direction in which the scene round it is thinnest. That is judged at four
// scales, from the splat alone to its cell's cloud, and the flattest of them counts most: detail
// stays where a capture has a crisp surface, and a fuzzy, glossy one comes out smooth. Depth maps
// correct what is left.
#include "shaders/lib/prelude.glsl"

#include "shaders/normals/neighbourhood.glsl"
#include "shaders/normals/spread.glsl"

// The sum of kernel weights that the close neighbourhood is sized to hold, and how many times as
// much the wide one holds. The pairs are for thin splats, and for plump ones, whose shapes tell little.
const vec2 CLOSE_WEIGHTS = vec2(2.0, 10.0);
const float WIDENING = 8.0;
// How much the neighbours' places count against their shapes. A trained surface is thick.
const vec2 PLACE_SHARES = vec2(0.15, 1.0);
// For the splat, the two neighbourhoods and the cloud.
const vec4 SHARES = vec4(0.5, 1.0, 2.0, 0.35);
const vec4 DOUBTS = vec4(0.15, 0.05, 0.04, CLOUD_DOUBT);
// Trainers leave mostly needles and flakes. Splats among nothing but discs come from a mesh or were
// trained flat, and know their own normals best.
const float DISC_SHARE = 20.0;

float plumpness; // of the splats round about, from 0 to 1

// The covariance, scaled to a trace of 1.
spread spread_of(Shape shape)
{
    vec3 scale = shape.scale / max(max(shape.scale.x, shape.scale.y), shape.scale.z);
    spread sum = NO_SPREAD;
    [[unroll]] for (uint axis = 0; axis < 3; axis++)
        add_outer(sum, shape.rotation[axis], scale[axis] * scale[axis] / dot(scale, scale));
    return sum;
}

// 1 for a round, flat disc, and 0 for a needle or a ball.
float roundness(vec3 scale)
{
    float longest = max(max(scale.x, scale.y), scale.z), shortest = min(min(scale.x, scale.y), scale.z);
    return (scale.x + scale.y + scale.z - longest - 2.0 * shortest) / longest;
}

float thickness(vec3 scale)
{
    return min(min(scale.x, scale.y), scale.z) / max(max(scale.x, scale.y), scale.z);
}

// Sizes the close kernel: on a surface, the weight under it goes with its area.
float survey(vec3 centre, out float mean_roundness)
{
    const float first_sharpness = 16.0;
    float weight = 0.0;
    vec3 shapes = vec3(0.0, 1e-30, 0.0);
    for (uint part = 0; part < CELL_NEIGHBOURS * CELL_PARTS; part++) {
        uint cell = neighbour(part / CELL_PARTS);
        if (cell == NO_CELL)
            break;
        vec3 other;
        Shape shape = load(cell, part % CELL_PARTS, other);
        shapes += shape.opacity * vec3(roundness(shape.scale), 1.0, thickness(shape.scale));
        other = shape.opacity > 0.0 ? other : vec3(1e7); // a chunk's filling
        for (uint i = 0; i < WIDTH; i++)
            weight += kernel(subgroupShuffle(other, i) - centre, first_sharpness);
    }
    mean_roundness = subgroupAdd(shapes.x) / subgroupAdd(shapes.y);
    plumpness = smoothstep(0.3, 0.55, subgroupAdd(shapes.z) / subgroupAdd(shapes.y));
    return first_sharpness * weight / mix(CLOSE_WEIGHTS.x, CLOSE_WEIGHTS.y, plumpness);
}

struct Neighbourhood {
    vec4 offsets; // then the weight
    spread centres, shapes;
};

const Neighbourhood NOBODY = Neighbourhood(vec4(0.0, 0.0, 0.0, 1e-30), NO_SPREAD, NO_SPREAD);

void add_neighbour(inout Neighbourhood sum, vec3 offset, spread shape, float weight)
{
    sum.offsets += weight * vec4(offset, 1.0);
    add_outer(sum.centres, offset, weight);
    add_spread(sum.shapes, shape, weight);
}

spread spread_of(Neighbourhood sum)
{
    float rounding = 1e-3 * trace(sum.centres); // all that is left of a lone neighbour's spread
    add_outer(sum.centres, sum.offsets.xyz / sum.offsets.w, -sum.offsets.w);
    spread both = NO_SPREAD;
    add_spread(both, sum.shapes, 1.0 / trace(sum.shapes));
    add_spread(both, sum.centres, mix(PLACE_SHARES.x, PLACE_SHARES.y, plumpness) / (trace(sum.centres) + rounding));
    return both;
}

void gather(vec3 centre, float sharpness, out Neighbourhood close, out Neighbourhood wide)
{
    close = wide = NOBODY;
    for (uint part = 0; part < CELL_NEIGHBOURS * CELL_PARTS; part++) {
        uint cell = neighbour(part / CELL_PARTS);
        if (cell == NO_CELL)
            break;
        vec3 other;
        Shape shape = load(cell, part % CELL_PARTS, other);
        spread held = spread_of(shape);
        // Training presses large splats into the surface, while small ones may turn any way.
        float size = clamp(max(max(shape.scale.x, shape.scale.y), shape.scale.z) * per_unit, 1e-4, 1.0);
        float held_weight = shape.opacity * pow(size, 2.0 - 2.0 * plumpness);
        for (uint i = 0; i < WIDTH; i++) {
            vec3 offset = subgroupShuffle(other, i) - centre;
            float weight = subgroupShuffle(held_weight, i);
            spread theirs = spread(subgroupShuffle(held.diagonal, i), subgroupShuffle(held.across, i));
            add_neighbour(close, offset, theirs, weight * kernel(offset, sharpness));
            add_neighbour(wide, offset, theirs, weight * kernel(offset, sharpness / WIDENING));
        }
    }
}

// A curved surface stands out from the mean of what is round it, by about half the angle that it
// turns through. The sign is that of `normal`, and what roughness could explain is taken off.
float bulge(vec3 normal, vec3 from_mean, float squared_radius, float roughness)
{
    float sine = dot(normal, from_mean) * inversesqrt(squared_radius + 1e-30);
    return sine - clamp(sine, -roughness, roughness);
}

// Shapes give the smoother normal, and depth maps the one that is never far wrong.
void lean_to_fused(inout vec3 normal, inout float outwards, vec4 fused, float share)
{
    const vec2 WEIGHTS = vec2(0.5, 10.0), ANGLES = vec2(0.25, 1.2); // of agreement, and of none
    const float SURE_OVERHANG = 0.4, TWO_SIDED_OVERHANG = 0.1;
    float trust = min(length(fused.xyz), 1.0), cosine = dot(fused.xyz, normal) / (length(fused.xyz) + 1e-6);
    float sense = cosine < 0.0 ? -1.0 : 1.0, angle = acos(min(abs(cosine), 1.0));
    normal = normalize(normal + sense * share * mix(WEIGHTS.x, WEIGHTS.y, smoothstep(ANGLES.x, ANGLES.y, angle)) * fused.xyz);
    // A wall that is seen from both sides would show its outer normals inside, beside each outline.
    float as_seen = mix(clamp(outwards, -TWO_SIDED_OVERHANG, TWO_SIDED_OVERHANG), sense * SURE_OVERHANG, smoothstep(0.6, 1.0, fused.w));
    outwards = mix(outwards, as_seen, share * trust);
}

void main()
{
    uint home = enter_cell();
    vec3 centre;
    Shape own = load(home, gl_WorkGroupID.x, centre);
    Neighbourhood close, wide;
    float mean_roundness, sharpness = survey(centre, mean_roundness);
    gather(centre, sharpness, close, wide);
    float among_discs = smoothstep(0.5, 0.75, mean_roundness), own_share = mix(SHARES.x, DISC_SHARE, among_discs);
    cloud around = args.clouds.at[home];
    float cloud_share = has_cloud() ? SHARES.w : 0.0;
    vec3 normal = largest_axis(own_share * thinness(spread_of(own), DOUBTS.x) +
                               SHARES.y * thinness(spread_of(close), DOUBTS.y) +
                               SHARES.z * thinness(spread_of(wide), DOUBTS.z) +
                               cloud_share * thinness(around.shape, DOUBTS.w));

    vec3 from_cloud = (centre + close.offsets.xyz / close.offsets.w) / per_unit + (origin - around.centre);
    float large = bulge(normal, from_cloud, dot(from_cloud, from_cloud) + trace(around.shape), 0.017);
    float small = bulge(normal, -wide.offsets.xyz / wide.offsets.w, trace(wide.centres) / wide.offsets.w, 0.25);
    // A bowl curves as a ball does, but is seen from inside too, so a wide curve is trusted less far.
    float outwards = clamp(3.0 * large, -0.3, 0.3) + 2.0 * small;
    uint splat = splat_in(home, gl_WorkGroupID.x);
    // The depth maps help only where their pixels are finer than the neighbourhoods.
    float cell_pixels = 1.0 / (per_unit * args.fused_pixel);
    vec3 by_shapes = normal;
    lean_to_fused(normal, outwards, unpackSnorm4x8(args.normals.at[splat]), (1.0 - among_discs) * smoothstep(1.5, 4.0, cell_pixels));
    if (gl_SubgroupInvocationID < WIDTH)
        store_rough_normal(splat, RoughNormal(outwards < 0.0 ? -normal : normal, abs(outwards), sharpness,
                                              length(cross(by_shapes, normal))));
}
