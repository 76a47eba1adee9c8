// A splat on the screen. At (x, y) from its centre, log2 alpha = peak - (a x + b y)^2 - (c y)^2.
// Unlike the usual conic, these squares lose no digits along a long thin splat.

struct Ellipse {
    vec2 centre;
    float a, b, c;
    float peak;
};

// The covariance is the rows' Gram matrix plus `dilation` on the diagonal. `kept` is the ratio of
// its determinant before and after that addition.
Ellipse ellipse_from_rows(vec2 centre, vec3 x_row, vec3 y_row, float dilation, out float kept)
{
    const float SCALE = sqrt(0.5 * LOG2_E);
    float yy = dot(y_row, y_row) + dilation;
    float inverse_height = inversesqrt(yy);
    // Determinants are held divided by yy, which keeps huge splats within a float's range.
    vec3 area = cross(x_row, y_row * inverse_height);
    float before = dot(area, area);
    float after = before + dilation * (dot(x_row, x_row) / yy + 1.0);
    kept = before / after;
    float a = SCALE * inversesqrt(after);
    return Ellipse(centre, a, -a * dot(x_row, y_row) / yy, SCALE * inverse_height, 0.0);
}

// Half the size of the box outside which alpha counts as zero.
vec2 ellipse_extent(Ellipse e)
{
    float height = sqrt(e.peak - LOG2_LEAST_ALPHA) / e.c;
    return vec2(height * length(vec2(e.b, e.c)) / e.a, height);
}

float saturate(float x)
{
    return clamp(x, 0.0, 1.0);
}

// Which of 4x4 square cells the ellipse reaches, as bit 4 y + x. A cell counts from its first
// sample's centre to its last one's, and `margin` beyond. It runs for every entry, so it keeps to
// multiply-adds and saturate(): NVIDIA's min, max and integer operations take twice as long.
uint cells_reached(Ellipse e, vec2 corner, float side, float margin)
{
    // Heights are in half-heights of the ellipse, and x is in widths of the grid.
    float radius = sqrt(e.peak - LOG2_LEAST_ALPHA);
    float per_half_height = e.c / radius;
    vec2 start = corner + (0.5 - margin) - e.centre;
    float span = side - 1.0 + 2.0 * margin;
    float half_chord = radius / e.a * (0.25 / side);
    float shear = -e.b / e.c * half_chord;
    float rightmost_y = -e.b * inversesqrt(e.b * e.b + e.c * e.c);
    float row_height = span * per_half_height, per_row_height = 1.0 / row_height;
    vec2 middle = -vec2(start.x + span, start.x) * (0.25 / side);
    uint mask = 0;
    [[unroll]] for (uint row = 0; row < 4; row++) {
        float top = fma(row, side * per_half_height, start.y * per_half_height);
        uint bits[2];
        // Where in this row of cells the ellipse goes farthest left, then right.
        [[unroll]] for (uint i = 0; i < 2; i++) {
            float way = i == 0 ? -1.0 : 1.0;
            float y = fma(saturate(fma(-top, per_row_height, way * rightmost_y * per_row_height)), row_height, top);
            float across = saturate(fma(-y, y, 1.0));
            float x = saturate(fma(way * half_chord, sqrt(across), fma(shear, y, middle[i] + 0.125)));
            // Adding 2^23 leaves the nearest whole number in the low bits.
            bits[i] = 1u << (floatBitsToUint(fma(x, 4.0, 8388608.0 + 4 * row)) & 31);
        }
        mask += abs(fma(0.5, row_height, top)) <= fma(0.5, row_height, 1.0) ? bits[1] - bits[0] : 0;
    }
    return mask;
}
