// Which patches speak for a point of the grid. Define TRANSPORT first.
#ifndef LIB_PATCHES_ROUND
#define LIB_PATCHES_ROUND

#include "shaders/lib/grid.glsl"

// Next to nothing for the far side of a wall, however open that is.
float share_facing(Patch p, vec3 v)
{
    return clamp(1.0 + 3.0 * dot(p.normal, v), 0.05, 1.0);
}

// One of the eight cells round a point that is seen from `v`, and its weight. `doubt` gets the weight
// that it lacks because its other side might as well be meant.
Patch patch_round(vec3 position, vec3 normal, vec3 v, uint corner, bool is_capture, out float weight, inout float doubt)
{
    vec3 place = clamp(0.5 * position - 0.5, -2.0, 1e4);
    ivec3 offset = corner_place(corner);
    vec3 nearness = abs(vec3(1 - offset) - fract(place));
    float margin;
    Patch p = patch_facing(cell_at(2 * (ivec3(floor(place)) + offset)), normal + v, margin);
    // A patch that lies well below the point belongs to another surface behind it.
    float below = max(dot(position - p.centre, p.normal) - p.lift, 0.0), turn = max(dot(p.normal, normal), 0.0);
    // Of the layers of a capture, the outer ones that face the eye are what was seen.
    float outer = is_capture ? 1.0 + 30.0 * p.openness * p.openness * share_facing(p, v) : 1.0;
    // One that is shut in lies in a gap between two layers, unless all round are shut in too.
    float trust = (turn * turn * outer + 0.02 * share_facing(p, v)) * (0.005 + min(p.openness, 0.1)) * 10.0;
    weight = p.lift > 0.0 ? nearness.x * nearness.y * nearness.z * trust / (1.0 + 4.0 * below * below) : 0.0;
    float doubted = is_capture ? weight * clamp(1.0 - margin / 0.6, 0.0, 1.0) : 0.0;
    doubt += doubted;
    weight -= doubted;
    return p;
}

// Past the range nothing blocks the sky. The change is gradual, so that no line shows.
float share_in_range(vec3 position)
{
    return 1.0 - smoothstep(0.85, 1.0, length((position - TRANSPORT.subject) * TRANSPORT.per_range));
}

#endif
