/* Whether a stored albedo is linear or sRGB, where its trainer writes either and does not say. */
#pragma once

#include "renderer/scene/formats/ply_survey.h"

/* `columns` hold its logits. It is sRGB unless the captured colours clearly say otherwise. */
bool ply_albedo_looks_linear(const struct ply_survey *survey, const int columns[3]);
