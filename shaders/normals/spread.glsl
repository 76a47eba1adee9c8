// Sums of outer products, and the directions in which they are thin.

#include "shaders/lib/largest_axis.glsl"

const spread NO_SPREAD = spread(vec3(0.0), vec3(0.0));

void add_spread(inout spread sum, spread part, float weight)
{
    sum.diagonal += weight * part.diagonal;
    sum.across += weight * part.across;
}

void add_outer(inout spread sum, vec3 v, float weight)
{
    sum.diagonal += weight * v * v;
    sum.across += weight * v * v.yzx;
}

float trace(spread s)
{
    return max(s.diagonal.x + s.diagonal.y + s.diagonal.z, 1e-30);
}

// Large along the directions in which a spread is thin, so that in a sum the flattest counts most.
// None is taken to be thinner than `doubt`, as a share of its whole variance.
mat3 thinness(spread s, float doubt)
{
    vec3 d = s.diagonal / trace(s) + doubt, a = s.across / trace(s);
    return inverse(mat3(d.x, a.x, a.z, a.x, d.y, a.y, a.z, a.y, d.z));
}
