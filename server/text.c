#include "server/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *text_to_json(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if ((unsigned char)*byte >= 0x80)
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

const char *text_of_ms(double ms, char text[MS_TEXT_SIZE])
{
    long long microseconds = llround(fmax(ms, 0) * 1e3);
    snprintf(text, MS_TEXT_SIZE, "%lld.%03lld", microseconds / 1000, microseconds % 1000);
    return text;
}
