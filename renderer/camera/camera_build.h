/* What the readers of camera files share: a set is created, filled, moved and finished. */
#pragma once

#include "renderer/camera/camera_set.h"

enum { CAMERA_COUNT_LIMIT = 500000 };

/* Its cameras are zeros. */
struct camera_set *camera_set_create(enum camera_format format, size_t count, struct error *err);
/* Bytes that are not UTF-8 become question marks. */
bool camera_take_name(struct camera *camera, const char *name, struct error *err);
/* These two fail only without memory. */
bool camera_lose(struct camera *camera, const struct error *cause, struct error *err);
bool camera_refuse_lens(struct camera *camera, const char *model, struct error *err);

/* Applies nerfstudio's dataparser_transforms.json, unless that is {0}. Its transform and scale
 * start from the data set's original frame, so first it undoes what the cameras have had applied:
 * a 3x4 matrix by rows, and a scale. */
bool camera_set_apply_dataparser(struct camera_set *set, struct camera_text dataparser,
                                 const double applied[12], double applied_scale, struct error *err);

/* Surveys the set. Fails if every camera is lost. */
bool camera_set_finish(struct camera_set *set, struct error *err);
