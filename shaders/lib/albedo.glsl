// What the material reflects of even light. The table has roughness by rows and n.v by columns.
#ifndef LIB_ALBEDO
#define LIB_ALBEDO

// The weights in `diffuse`, `specular` and `grazing`.
vec3 lobe_albedos(Floats4 table, float n_dot_v, float roughness)
{
    vec2 place = clamp(vec2(n_dot_v, roughness), 0.0, 1.0) * float(ALBEDO_SIDE - 1);
    uvec2 corner = min(uvec2(place), ALBEDO_SIDE - 2);
    vec2 blend = place - vec2(corner);
    uint at = corner.y * ALBEDO_SIDE + corner.x;
    return mix(mix(table.at[at].xyz, table.at[at + 1].xyz, blend.x),
               mix(table.at[at + ALBEDO_SIDE].xyz, table.at[at + ALBEDO_SIDE + 1].xyz, blend.x), blend.y);
}

#endif
