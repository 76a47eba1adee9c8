#version 460
#extension GL_GOOGLE_include_directive : require
// Averages the map's shadow at a point of the ground with its neighbours'. The filter is narrow
// under the subject, to keep the contact, and wider where the shadow is soft anyway.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

const int REACH = 4;

void main()
{
    if (!has_item())
        return;
    ivec2 place = ivec2(item() % GROUND_SIDE, item() / GROUND_SIDE);
    Floats shadows = Floats(args.sky_shares);
    uint gap = TRANSPORT.grid.at[grid_index(ivec3(clamp(ground_point(args.ground, item()), -1e4, 1e4)) >> 2)] & 0xff;
    float deviation = mix(0.8, 0.5 * float(REACH), float(gap) / float(BRICK_DISTANCE_LIMIT));
    vec2 sum = vec2(0.0);
    for (int y = -REACH; y <= REACH; y++)
        for (int x = -REACH; x <= REACH; x++) {
            ivec2 other = clamp(place + ivec2(x, y), 0, GROUND_SIDE - 1);
            sum += exp(-0.5 * float(x * x + y * y) / (deviation * deviation)) * vec2(shadows.at[other.y * GROUND_SIDE + other.x], 1.0);
        }
    args.ground.map_shadow.at[item()] = sum.x / sum.y;
}
