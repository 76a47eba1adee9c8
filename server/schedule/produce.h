/* From a validated request to the bytes of a file. HTTP and the command line both come through
 * here, which is why they give the same bytes. */
#pragma once

#include "renderer/image/encode.h"
#include "server/schedule/production.h"

enum { ANIMATION_FRAME_LIMIT = 3600, ARRAY_FRAME_LIMIT = 100000 };

/* Refuses a sweep that cannot be one file, before anything is loaded for it. */
bool produce_file_check(const struct frame_request *request, struct error *err);

/* The same, and more, once the scene's cameras are known. */
bool produce_sequence_check(const struct sequence *sequence, struct error *err);

/* One image, one EXR of layers, or an animated PNG of a whole sweep. The caller frees `file`. */
bool produce_file(const struct production *production, struct image_file *file,
                  struct production_report *report, struct error *err);

/* Called for one frame at a time, in order, on any thread. The file is freed afterwards. */
typedef bool frame_sink(void *context, int index, const struct image_file *file, struct error *err);

/* Each frame of the request as a file of its own. Later frames are drawn and encoded while the
 * sink runs. */
bool produce_frames(const struct production *production, frame_sink *sink, void *context,
                    struct production_report *report, struct error *err);
