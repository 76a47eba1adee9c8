#include "renderer/scene/formats/ply_value.h"

#include <stdlib.h>

const uint8_t *ply_text_value(const uint8_t *text, double *value, struct error *err)
{
    char *end = NULL;
    *value = strtod((const char *)text, &end);
    if ((const uint8_t *)end != text && ply_is_space((uint8_t)*end))
        return (const uint8_t *)end;
    const char *word = (const char *)text + strspn((const char *)text, " \t\r\n");
    int length = (int)strcspn(word, " \t\r\n");
    error_set(err, ERROR_UNREADABLE, "the PLY text has \"%.*s\" where a number should be",
              length < 40 ? length : 40, word);
    return NULL;
}
