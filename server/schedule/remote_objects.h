/* Tells the user of an object that stands too far off to cast a shadow. */
#pragma once

#include "renderer/plan/sequence.h"
#include "server/schedule/object_scenes.h"
#include "server/text.h"

/* These name the first that they find. The first returns whether there is one. */
bool remote_objects_of_frame(const struct object_scenes *scenes, const struct scene_info *info,
                             const struct frame *frame, char notice[NOTICE_SIZE]);
void remote_objects_of_sequence(const struct object_scenes *scenes, const struct sequence *sequence,
                                char notice[NOTICE_SIZE]);
