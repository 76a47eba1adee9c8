#ifndef LIB_LARGEST_AXIS
#define LIB_LARGEST_AXIS

// Squaring a matrix again and again leaves only its largest axis.
vec3 largest_axis(mat3 m)
{
    [[unroll]] for (uint i = 0; i < 7; i++) {
        m /= m[0].x + m[1].y + m[2].z;
        m *= m;
    }
    return normalize(m[0].x >= max(m[1].y, m[2].z) ? m[0] : m[1].y >= m[2].z ? m[1] : m[2]);
}

#endif
