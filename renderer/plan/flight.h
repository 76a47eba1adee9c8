/* The camera's way through a row of views, at an even speed. */
#pragma once

#include "renderer/plan/curve.h"
#include "renderer/plan/frame.h"

struct flight;

struct flight *flight_create(size_t view_count, struct error *err);
void flight_destroy(struct flight *flight);

/* Add each of two or more views in order, all of one size, and then time them. */
void flight_add(struct flight *flight, const struct frame *view);
void flight_time(struct flight *flight);

/* Where it is after this share of its time. */
struct curve_place flight_place(const struct flight *flight, double share);

/* Replaces whatever placed the camera with a pose and intrinsics. */
void flight_put_camera(const struct flight *flight, const struct curve_place *place,
                       struct frame_params *params);
