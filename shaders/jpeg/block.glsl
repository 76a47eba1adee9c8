// What the JPEG passes share.

const bool SUBSAMPLED = (VARIANT & JPEG_SUBSAMPLED) != 0;
const uint LUMA_BLOCKS = SUBSAMPLED ? 4 : 1;
const uint UNIT_BLOCKS = LUMA_BLOCKS + 2;
const uint SLOT_WORDS = JPEG_SLOT_WORDS;

#include "shaders/stream/slots.glsl"
