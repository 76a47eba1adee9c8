// Where a point of the grid falls in a shadow map.
#ifndef LIB_SHADOW_VIEW
#define LIB_SHADOW_VIEW

struct InLight {
    vec2 texel;
    float depth;
    float scale; // texels to a voxel, there
    vec3 normal; // along the map's axes and the light's ray, there
};

// A lamp's projection keeps angles, so round any point it is a distant light's, at some scale.
InLight seen_by_light(shadow_map map, bool is_lamp, uint face, vec3 position, vec3 normal)
{
    vec3 p = map.from_grid * (position - map.origin), n = map.from_grid * normal;
    float middle = 0.5 * float(map.size);
    if (!is_lamp)
        return InLight(p.xy * map.scale + middle, p.z, map.scale, n);
    p.z = face == 0 ? p.z : -p.z;
    n.z = face == 0 ? n.z : -n.z;
    float depth = max(length(p), 1e-3);
    vec3 ray = p / depth;
    float shrink = 1.0 / max(1.0 + ray.z, 1e-3), along = dot(n, ray);
    return InLight(ray.xy * (shrink * map.scale) + middle, depth, shrink * map.scale / depth,
                   vec3(n.xy - ray.xy * ((along + n.z) * shrink), along));
}

#endif
