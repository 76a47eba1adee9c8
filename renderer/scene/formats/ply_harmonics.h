/* The `f_rest` properties, which plain and compressed PLY files share. */
#pragma once

#include "renderer/scene/formats/ply_header.h"
#include "renderer/scene/splat.h"

/* Sets the degree, and gives its columns in the order of `struct splat`. */
bool ply_harmonic_columns(const struct ply_element *element, int columns[SH_REST_LIMIT * 3],
                          struct splat_header *header, struct error *err);
