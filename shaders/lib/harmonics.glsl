// A splat's colour from its spherical harmonics.
#ifndef LIB_HARMONICS
#define LIB_HARMONICS

#include "shaders/lib/splat.glsl"

// Each code times a power of two, with the codes below it left in as a fraction. The sums that
// these go into are linear, so codes_from_sums() can take the fractions out once, at the end.
vec3 harmonic_codes(Words splat, uint k)
{
    int word = int(splat.at[(PLANE_HARMONICS + k) * CHUNK_SPLATS]);
    return vec3(word << 21, word << 10, word);
}

vec3 codes_from_sums(vec3 sums)
{
    return (sums - vec3(0.0, sums.r / 2048.0, sums.g / 1024.0)) / vec3(1 << 21, 1 << 21, 1 << 22);
}

const uint HARMONICS = 15; // above the constant term

void harmonic_basis(vec3 direction, out float basis[HARMONICS])
{
    float x = direction.x, y = direction.y, z = direction.z;
    float xx = x * x, yy = y * y, zz = z * z;
    basis = float[](-0.48860251 * y,
                    0.48860251 * z,
                    -0.48860251 * x,
                    1.09254843 * x * y,
                    -1.09254843 * y * z,
                    0.31539157 * (2.0 * zz - xx - yy),
                    -1.09254843 * x * z,
                    0.54627422 * (xx - yy),
                    -0.59004359 * y * (3.0 * xx - yy),
                    2.89061144 * x * y * z,
                    -0.45704580 * y * (4.0 * zz - xx - yy),
                    0.37317633 * z * (2.0 * zz - 3.0 * xx - 3.0 * yy),
                    -0.45704580 * x * (4.0 * zz - xx - yy),
                    1.44530572 * z * (xx - yy),
                    -0.59004359 * x * (xx - 3.0 * yy));
}

// The mean of its three channels. The splat must have that many.
float harmonic_brightness(Words planes, uint splat, uint k)
{
    float scale = unpackHalf2x16(plane_word(planes, PLANE_COLOR + 1, splat)).y;
    return dot(codes_from_sums(harmonic_codes(Words(uint64_t(planes) + 4 * splat), k)), scale / (3.0 * vec3(1023.0, 1023.0, 511.0)));
}

// The mean over a hemisphere, weighted by the cosine, scales each band by these.
const vec3 HEMISPHERE_GAINS = vec3(2.0 / 3.0, 0.25, 0.0);

// `direction` is unit and runs from the eye to the splat. Degree 0 gives the constant term alone.
// `gains` scale the three bands above it.
vec3 splat_color(Words planes, uint splat, uint degree, vec3 direction, vec3 gains)
{
    vec4 base = vec4(unpackHalf2x16(plane_word(planes, PLANE_COLOR, splat)),
                     unpackHalf2x16(plane_word(planes, PLANE_COLOR + 1, splat)));
    float basis[HARMONICS];
    harmonic_basis(direction, basis);
    vec3 sum = vec3(0.0);
    Words own = Words(uint64_t(planes) + 4 * splat); // so that each plane is a constant offset
    // A branch for each degree, not each band, so that all its loads are in flight together.
    [[unroll]] for (uint d = 1; d <= 3; d++)
        if (degree == d) {
            [[unroll]] for (uint k = 0; k < (d + 1) * (d + 1) - 1; k++)
                sum += basis[k] * gains[k < 3 ? 0 : k < 8 ? 1 : 2] * harmonic_codes(own, k);
        }
    return max(base.rgb + codes_from_sums(sum) * (base.a / vec3(1023.0, 1023.0, 511.0)), 0.0);
}

vec3 splat_color(Words planes, uint splat, uint degree, vec3 direction)
{
    return splat_color(planes, splat, degree, direction, vec3(1.0));
}

#endif
