#include "renderer/scene/notices.h"

#define ALBEDO_TAKEN_AS(curve)                                                                     \
    "the file does not tell whether its base colour is linear (as after GS-IR's --gamma) or "      \
    "sRGB, and it is taken as " curve "; to settle it, add the header line 'comment albedo "       \
    "linear' or 'comment albedo srgb', as with sed -i '2a comment albedo linear' FILE"

const char *const scene_notice_texts[NOTICE_COUNT] = {
    [NOTICE_MAY_BE_CUT_SHORT] = "the file may have been cut short: a .splat does not state its "
                                "length, and this one is a multiple of 4 KiB, as an interrupted "
                                "copy is",
    [NOTICE_MAY_BE_UNFILLED] = "the glTF may be incomplete: its data ends in zeros, as that of an "
                               "interrupted download does",
    [NOTICE_MANY_DROPPED] = "over 1% of the splats have a NaN, an infinity or a zero rotation, and "
                            "are not drawn",
    [NOTICE_FOURTH_BAND] = "the file's fourth band of harmonics is not drawn",
    [NOTICE_ALREADY_ACTIVATED] = "the file's scales and opacities are already activated (stored "
                                 "without log and logit), and are read so",
    [NOTICE_BAD_CAMERA] = "the camera in the file cannot be used",
    [NOTICE_MESHES] = "the glTF also has meshes or points, which are not drawn",
    [NOTICE_UNKNOWN_KERNEL] = "the glTF has splats of an unknown kernel, which are drawn as "
                              "ellipses",
    [NOTICE_UNKNOWN_COLOR_SPACE] = "the glTF has splats of an unknown colour space, which is taken "
                                   "as sRGB",
    [NOTICE_MATERIALS_UNUSED] = "the file's own materials cannot be decoded, so it is relit with "
                                "estimated ones",
    [NOTICE_ALBEDO_TAKEN_AS_SRGB] = ALBEDO_TAKEN_AS("sRGB"),
    [NOTICE_ALBEDO_TAKEN_AS_LINEAR] = ALBEDO_TAKEN_AS("linear"),
};
