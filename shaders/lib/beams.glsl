// The directions along which patches look.
#ifndef LIB_BEAMS
#define LIB_BEAMS

// Rays that leave a surface flatter than this carry no light to speak of, and are not traced.
const float LEAST_BEAM_COSINE = 0.06;

// From the unit square to the hemisphere round +y, keeping areas (Shirley and Chiu 1997).
vec3 hemisphere_from_square(vec2 square)
{
    vec2 p = 2.0 * square - 1.0;
    bool is_wide = abs(p.x) > abs(p.y);
    float radius = is_wide ? p.x : p.y;
    float angle = 0.25 * PI * (is_wide ? p.y : p.x) / (radius == 0.0 ? 1.0 : radius);
    vec2 around = vec2(cos(angle), sin(angle)) * radius * sqrt(2.0 - radius * radius);
    return vec3(is_wide ? around.x : around.y, 1.0 - radius * radius, is_wide ? around.y : around.x);
}

// `within` runs from 0 to 1 across the beam.
vec3 beam_direction(uint beam, vec2 within)
{
    return hemisphere_from_square((vec2(beam % BEAMS_SIDE, beam / BEAMS_SIDE) + within) / float(BEAMS_SIDE));
}

vec3 beam_axis(uint beam)
{
    return beam_direction(beam, vec2(0.5));
}

// `jitter` runs from 0 to 1 across the ray's quarter of its beam.
vec3 ray_direction(uint beam, uint ray, vec2 jitter)
{
    return beam_direction(beam, 0.5 * (vec2(ray & 1, ray >> 1) + jitter));
}

// A beam's share of the light on a surface goes with this.
float beam_weight(float cosine)
{
    return abs(cosine) < LEAST_BEAM_COSINE ? 0.0 : abs(cosine);
}

// Gives the direction of a ray that leaves a surface, or false if its beam is not traced.
bool ray_from_surface(vec3 normal, uint beam, uint ray, vec2 jitter, out vec3 direction)
{
    float cosine = dot(beam_axis(beam), normal);
    direction = sign(cosine) * ray_direction(beam, ray, jitter);
    // The rim of a low beam may dip under the surface.
    direction = normalize(direction + max(LEAST_BEAM_COSINE - dot(direction, normal), 0.0) * normal);
    return beam_weight(cosine) > 0.0;
}

// The bits of a beam's rays, from its group's word of a mask.
uint beam_bits(uint mask, uint beam)
{
    return mask >> beam % GROUP_BEAMS * BEAM_RAYS & 15;
}

float stopped_share(uint bits)
{
    return float(bitCount(bits)) / float(BEAM_RAYS);
}

uint beam_link(uvec4 links, uint beam)
{
    uint pair = (beam & 4) == 0 ? ((beam & 2) == 0 ? links.x : links.y) : ((beam & 2) == 0 ? links.z : links.w);
    return pair >> 16 * (beam & 1) & 0xffff;
}

// Neighbours get jitters that lie far apart, so that the mean of a few has little noise. The steps
// are powers of the generalised golden ratios (Roberts 2018).
vec2 jitter_at(ivec3 place)
{
    const uvec3 ACROSS = uvec3(3242174889u, 2447445414u, 1779033704u);
    const uvec3 DOWN = uvec3(2447445414u, 1013904243u, 3242174889u);
    uvec3 x = uvec3(place) * ACROSS, y = uvec3(place) * DOWN;
    return vec2(uvec2(x.x + x.y + x.z, y.x + y.y + y.z) >> 8) / 16777216.0;
}

#endif
