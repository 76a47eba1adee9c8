#version 460
#extension GL_GOOGLE_include_directive : require
// One entry of the table of the map's light along each beam.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

void main()
{
    if (!has_item())
        return;
    uint bits = item() % 16, beam = item() / 32;
    float sense = item() / 16 % 2 == 0 ? 1.0 : -1.0;
    vec3 open = vec3(0.0), stopped = vec3(0.0);
    for (uint ray = 0; ray < BEAM_RAYS; ray++) {
        vec3 direction = args.lighting.map.from_world * (sense * ray_direction(beam, ray, vec2(0.5)));
        vec3 radiance = env_interpolate(args.lighting.map.texels, args.lighting.map.levels[ENV_RAY_LEVEL], env_square(direction));
        open += (bits >> ray & 1) == 0 ? radiance : vec3(0.0);
        stopped += (bits >> ray & 1) == 0 ? vec3(0.0) : radiance;
    }
    args.sky_table.at[item()] = uvec2(rgbe_encode(open), rgbe_encode(stopped));
}
