// Flat splats, drawn by intersecting each sample's ray with them (Huang et al. 2024, "2D Gaussian
// Splatting"). For a sample at d from the centre's image, q = d.x across + d.y down + (0, 0, area)
// gives the hit (q.x, q.y) / q.z, in deviations, at the centre's depth times area / q.z.

struct Surfel {
    vec2 centre;
    vec2 filter_offset; // from the centre to the middle of the low-pass filter
    vec3 across, down;
    float area;
    float depth;
};

// The filter's variance in px^2: no surfel is drawn narrower.
const float SURFEL_FILTER_VARIANCE = 0.5;

void store_surfel(uint id, Surfel s)
{
    args.surfels.at[3 * id] = vec4(s.centre, s.filter_offset);
    args.surfels.at[3 * id + 1] = vec4(s.across, s.area);
    args.surfels.at[3 * id + 2] = vec4(s.down, s.depth);
}

Surfel load_surfel(uint id)
{
    vec4 first = args.surfels.at[3 * id], second = args.surfels.at[3 * id + 1];
    vec4 third = args.surfels.at[3 * id + 2];
    return Surfel(first.xy, first.zw, second.xyz, third.xyz, second.w, third.w);
}

// A surfel that draws as the ellipse does, for a layer that holds both kinds. `rise` is the change of
// its depth across the screen.
Surfel surfel_from_ellipse(Ellipse e, float depth, vec2 rise)
{
    const float PER_DEVIATION = inversesqrt(0.5 * LOG2_E), NO_FILTER = 1e15;
    vec2 tilt = -rise / depth;
    return Surfel(e.centre, vec2(NO_FILTER), vec3(e.a * PER_DEVIATION, 0.0, tilt.x),
                  vec3(vec2(e.b, e.c) * PER_DEVIATION, tilt.y), 1.0, depth);
}

// The image of a circle on the surfel is an ellipse, off the centre's image by the result. `swell`
// is how much perspective enlarges it, squared: zero if the circle reaches behind the eye.
vec2 circle_offset(vec2 x_row, vec2 y_row, vec2 tilt, float radius_squared, out float swell)
{
    float clearance = 1.0 - radius_squared * dot(tilt, tilt);
    swell = clearance > 1e-3 ? 1.0 / clearance : 0.0;
    return -radius_squared * swell * vec2(dot(x_row, tilt), dot(y_row, tilt));
}

// Returns an ellipse that holds all that the surfel draws, for binning.
Ellipse project_surfel(vec2 centre, vec2 x_row, vec2 y_row, vec2 tilt, float depth, float opacity,
                       out Surfel surfel)
{
    float peak = log2(max(opacity, 1e-6));
    float radius_squared = max(2.0 * (peak - LOG2_LEAST_ALPHA) / LOG2_E, 1e-6);
    float swell, kept;
    vec2 filter_offset = circle_offset(x_row, y_row, tilt, 9.0, swell);
    vec3 u = vec3(x_row, 0.0), v = vec3(y_row, 0.0), w = vec3(tilt, 1.0);
    surfel = Surfel(centre, filter_offset, cross(v, w), cross(w, u), cross(u, v).z, depth);

    vec2 offset = circle_offset(x_row, y_row, tilt, radius_squared, swell);
    float per_deviation = inversesqrt(radius_squared);
    float filter_reach = sqrt(SURFEL_FILTER_VARIANCE) + distance(offset, filter_offset) * per_deviation;
    const float EVERYWHERE = 1e20;
    Ellipse e = ellipse_from_rows(centre + offset, vec3(sqrt(swell) * x_row, offset.x * per_deviation),
                                  vec3(sqrt(swell) * y_row, offset.y * per_deviation),
                                  swell > 0.0 ? filter_reach * filter_reach : EVERYWHERE, kept);
    e.peak = peak;
    return e;
}
