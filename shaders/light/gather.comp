#version 460
#extension GL_GOOGLE_include_directive : require
// Sums what a patch sees, over its diffuse lobe and over its specular lobe towards the eye.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

// In voxels: how far from a patch the points may lie that use it, smoothing included.
const float PATCH_REACH = 8.0;
// A beam's width, as that much more of the roughness's fourth power.
const float BEAM_ALPHA2 = 0.003;

bool may_be_seen(Patch p, vec3 v, float distance)
{
    float margin = PATCH_REACH / distance;
    return p.lift > 0.0 && dot(p.normal, v) > -0.5 - margin &&
           -dot(v, args.view_axis) >= cos(min(args.view_angle + 2.0 * margin, PI)) - 1e-3;
}

// The specular lobe, but for a constant factor.
float lobe_weight(float n_dot_l, float n_dot_v, float l_dot_v, float alpha2, float f0)
{
    float per_length = inversesqrt(2.0 + 2.0 * l_dot_v + 1e-6);
    float n_dot_h = (n_dot_l + n_dot_v) * per_length;
    float spread = 1.0 + min(n_dot_h * n_dot_h, 1.0) * (alpha2 - 1.0);
    return mix(f0, 1.0, schlick_weight((1.0 + l_dot_v) * per_length)) * smith_masking(alpha2, n_dot_l) / (spread * spread);
}

uvec4 gather(Patch p, vec3 v)
{
    Surface s = surface_of(p);
    float alpha2 = min(s.roughness * s.roughness * s.roughness * s.roughness + BEAM_ALPHA2, 1.0);
    float f0 = luminance(fresnel_f0(s));
    v = normalize(v + max(0.1 - dot(p.normal, v), 0.0) * p.normal);
    float n_dot_v = dot(p.normal, v), openness = TRANSPORT.openness.at[p.number];

    vec4 diffuse = vec4(0.0, 0.0, 0.0, 1e-30), specular = diffuse;
    vec3 reaching = vec3(0.0), lost = vec3(0.0);
    for (uint group = 0; openness < 1.0 && group < BEAM_GROUPS; group++) {
        uint mask = TRANSPORT.masks.at[group * patch_count() + p.number];
        uvec4 links = load4(TRANSPORT.links, group * patch_count() + p.number);
        [[unroll]] for (uint slot = 0; slot < GROUP_BEAMS; slot++) {
            uint beam = group * GROUP_BEAMS + slot, bits = beam_bits(mask, slot);
            vec3 axis = args.beams.axes[beam];
            float cosine = dot(axis, p.normal), n_dot_l = beam_weight(cosine);
            float lobe = lobe_weight(n_dot_l, n_dot_v, sign(cosine) * dot(axis, v), alpha2, f0);
            vec4 seen = vec4(stopped_share(bits) * rgbe_decode(args.cluster_radiance.at[beam_link(links, slot)]), 1.0);
            diffuse += n_dot_l * seen;
            specular += lobe * seen;
            if (has_feature(FEATURE_MAP)) {
                vec3 open, stopped;
                sky_along(beam, cosine, bits, open, stopped);
                reaching += lobe * open;
                lost += lobe * stopped;
            }
        }
    }
    uint sky_share = has_feature(FEATURE_MAP) ? args.sky_shares.at[p.number] : rgbe_encode(vec3(openness));
    return uvec4(sky_share, rgbe_encode(diffuse.rgb / diffuse.a),
                 rgbe_encode(openness < 1.0 ? share_of(reaching, reaching + lost) : vec3(1.0)),
                 rgbe_encode(specular.rgb / specular.a));
}

void main()
{
    if (!has_item())
        return;
    Patch p = load_patch(item());
    vec3 to_eye = args.is_orthographic != 0 ? -1e4 * args.view_axis : args.lighting.eye - p.centre;
    float distance = max(length(to_eye), 1e-3);
    uvec4 words = uvec4(AMBIENT_UNKNOWN, 0, 0, 0);
    // A loop, since a CPU device skips only those.
    for (bool is_due = may_be_seen(p, to_eye / distance, distance); is_due; is_due = false)
        words = gather(p, to_eye / distance);
    args.unsmoothed.at[item()] = words;
}
