#include "renderer/scene/formats/ply_comments.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "renderer/scene/formats/batch.h"

/* What follows `key` at the start of the comment, or NULL. */
static const char *value_of(const char *comment, const char *key)
{
    size_t length = strlen(key);
    return strncasecmp(comment, key, length) == 0 ? comment + length + strspn(comment + length, " ")
                                                  : NULL;
}

static void parse_up(const char *text, bool from_brush, struct splat_header *header)
{
    double axis[3] = {0};
    int letter = tolower((unsigned char)text[0]);
    if (letter >= 'x' && letter <= 'z') {
        /* Brush names the axis that points down, except for x. Only Brush writes y. */
        axis[letter - 'x'] = letter == 'y' || (letter == 'z' && from_brush) ? -1 : 1;
    } else {
        for (int i = 0; i < 3; i++) {
            char *end = NULL;
            text += strspn(text, " ,[(");
            axis[i] = strtod(text, &end);
            if (end == text)
                return;
            text = end;
        }
    }
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    header->up_is_stated |= isnormal(length);
    for (int i = 0; i < 3 && isnormal(length); i++)
        header->up[i] = axis[i] / length;
}

void ply_set_mip_filter(struct splat_header *header)
{
    header->antialiased = true;
    header->antialias_variance = 0.1F;
}

static void apply_render_mode(const char *mode, struct splat_header *header)
{
    header->surfels = value_of(mode, "2dgs") != NULL;
    header->antialiased = false;
    header->antialias_variance = TRAINER_BLUR_VARIANCE;
    if (value_of(mode, "mip"))
        ply_set_mip_filter(header);
}

bool ply_has_comment(const struct ply_header *ply, const char *text)
{
    for (uint32_t i = 0; i < ply->comment_count; i++)
        if (value_of(ply->comments[i], text))
            return true;
    return false;
}

void ply_apply_comments(const struct ply_header *ply, struct splat_header *header)
{
    bool from_brush = ply_has_comment(ply, "Exported from Brush");
    for (uint32_t i = 0; i < ply->comment_count; i++) {
        const char *up = value_of(ply->comments[i], "Vertical axis:");
        const char *mode = value_of(ply->comments[i], "SplatRenderMode:");
        const char *antialiasing = value_of(ply->comments[i], "postshot.anti_aliasing=");
        const char *transfer = value_of(ply->comments[i], "postshot.color.eotf=");
        if (up)
            parse_up(up, from_brush, header);
        if (mode)
            apply_render_mode(mode, header);
        if (antialiasing)
            header->antialiased = antialiasing[0] == '1';
        if (transfer)
            header->linear_color = value_of(transfer, "linear") != NULL;
    }
}
