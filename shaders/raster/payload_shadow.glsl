// Where a splat stops a light's rays, for LAYER_SHADOW.

// Along each ray the splat is densest on one plane: depth regressed on the screen position.
uvec2 shadow_payload(Seen s, Ellipse e)
{
    vec3 x_row, y_row;
    screen_rows(s, clamped_slope(s), x_row, y_row);
    vec3 depth_row = transpose(s.axes)[2];
    vec2 covariance = vec2(dot(x_row, depth_row), dot(y_row, depth_row));
    float along = e.a * covariance.x + e.b * covariance.y;
    vec2 gradient = vec2(e.a * along, e.b * along + e.c * e.c * covariance.y) / (0.5 * LOG2_E);
    // A splat shadows only what lies beyond its own bulk: a surface of large or thick splats is
    // known that much less exactly, and would blotch itself.
    float thickness = sqrt(max(dot(depth_row, depth_row) - dot(gradient, covariance), 0.0));
    float size = sqrt(max(max(dot(s.axes[0], s.axes[0]), dot(s.axes[1], s.axes[1])), dot(s.axes[2], s.axes[2])));
    float bulk = min(2.0 * thickness + size, 0.08 * args.view.caster_radius);
    return pack_depth_plane(s.position.z + bulk, gradient);
}
