// Where a splat stops a light's rays, for LAYER_SHADOW.

// Along each ray the splat is densest on one plane: depth regressed on the screen position.
uvec2 shadow_payload(Seen s, Ellipse e)
{
    vec3 x_row, y_row;
    screen_rows(s, vec2(0.0), x_row, y_row);
    vec3 depth_row = transpose(s.axes)[2];
    vec2 covariance = vec2(dot(x_row, depth_row), dot(y_row, depth_row));
    float along = e.a * covariance.x + e.b * covariance.y;
    vec2 gradient = vec2(e.a * along, e.b * along + e.c * e.c * covariance.y) / (0.5 * LOG2_E);
    return pack_depth_plane(s.position.z, gradient);
}
