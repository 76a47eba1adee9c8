/* What trainers say about a scene in PLY comments. */
#pragma once

#include "renderer/scene/formats/ply_header.h"
#include "renderer/scene/splat.h"

/* Whether one starts with `text`, in any letter case. */
bool ply_has_comment(const struct ply_header *ply, const char *text);

void ply_apply_comments(const struct ply_header *ply, struct splat_header *header);

/* Marks a scene as trained with Mip-Splatting's screen filter. */
void ply_set_mip_filter(struct splat_header *header);
