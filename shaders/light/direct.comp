#version 460
#extension GL_GOOGLE_include_directive : require
// What a patch sends out of the light that comes straight to it.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

void main()
{
    if (!has_item())
        return;
    Patch p = load_patch(item());
    vec3 irradiance = vec3(0.0);
    if (has_feature(FEATURE_MAP))
        irradiance = PI * (map_diffuse(p.normal) * rgbe_decode(args.sky_shares.at[item()]) + args.lighting.fill);
    for (uint i = 0; p.lift > 0.0 && i < args.lighting.light_count; i++) {
        Incident light = incident_light(i, p.centre);
        vec3 unshadowed = light.irradiance * max(dot(p.normal, light.direction), 0.0);
        if (unshadowed != vec3(0.0))
            irradiance += unshadowed * light_visibility(i, patch_origin(p), p.normal);
    }
    args.lighting.radiance.at[item()] = rgbe_encode(patch_albedo(p) * irradiance / PI);
}
