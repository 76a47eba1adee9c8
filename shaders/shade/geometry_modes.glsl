// Modes whose values mean nothing once they are mixed with a neighbour or a backdrop.

// For values of which a mean would be neither of two surfaces.
uvec2 middle_sample(uvec2 pixel)
{
    return pixel * samples_per_side() + samples_per_side() / 2;
}

// As pixel_value() would give it.
vec4 median_depth(uvec2 pixel)
{
    float depth = second_depth(middle_sample(pixel));
    return vec4(vec3(depth), depth != 0.0);
}

// From the sum of a pixel's normals, and its coverage. The colour has straight alpha.
vec4 normal_map(vec4 value)
{
    vec3 normal = value.rgb / max(length(value.rgb), 1e-20);
    if (args.normal_space == NORMAL_SPACE_CAMERA)
        normal *= args.camera.world_from_view;
    return value.a > 0.0 ? vec4(0.5 * normal + 0.5, value.a) : vec4(0.0);
}

// A backdrop shows only where nothing is drawn.
vec4 normal_map_to_display(display d, vec4 value)
{
    vec4 color = normal_map(value);
    float coverage = d.background == BACKGROUND_TRANSPARENT ? color.a : sign(color.a);
    return vec4(color.rgb, 1.0) * coverage;
}
