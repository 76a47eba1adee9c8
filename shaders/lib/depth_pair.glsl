// A sample as two surfaces, one behind the other. At an outline, under haze and through a thin spot
// its mean depth lies in the air between them, where the light is that of neither.
#ifndef LIB_DEPTH_PAIR
#define LIB_DEPTH_PAIR

struct DepthPair {
    float far_share; // of the coverage
    float gap;       // from the near surface to the far one
};

// Drawing every splat twice or four times pulls the mean depth to the front. Those three means fix
// two depths and their shares. `clear` is what lies behind all the splats.
DepthPair depth_pair_from(float mean, float twice, float fourfold, float clear)
{
    const float LEAST_SHARE = 0.02;
    float pull = mean - twice, covered = max(1.0 - clear, 0.01);
    // With t for the transmittance between the two, this is (t + clear)(t + 1).
    float product = clamp((twice - fourfold) * pull / (pull * pull + 1e-30), 0.0, 2.0) * (1.0 + clear * clear);
    float between = sqrt(product + 0.25 * covered * covered) - 0.5 * (1.0 + clear);
    float share = clamp((between - clear) / covered, LEAST_SHARE, 1.0 - LEAST_SHARE);
    return DepthPair(share, pull * (1.0 + clear) / (covered * share * (1.0 - share)));
}

// The share takes the gap's last bits. Its error then moves both surfaces, so it gets half of them.
const uint SHARE_STEPS = 4095;

float pack_depth_pair(DepthPair pair)
{
    return uintBitsToFloat(floatBitsToUint(pair.gap) & ~SHARE_STEPS | uint(pair.far_share * SHARE_STEPS + 0.5));
}

DepthPair unpack_depth_pair(float word)
{
    uint bits = floatBitsToUint(word);
    return DepthPair(float(bits & SHARE_STEPS) / SHARE_STEPS, uintBitsToFloat(bits & ~SHARE_STEPS));
}

#endif
