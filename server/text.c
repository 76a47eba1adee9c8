#include "server/text.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void text_make_ascii(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text >= 0x80)
            *text = '?';
}

json_t *text_to_json(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    text_make_ascii(ascii);
    string = json_string(ascii);
    free(ascii);
    return string;
}

/* The bytes in the character that starts here; 0 if it is not to be printed. */
static size_t printable_size(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] <= '~';
    size_t size = strnlen(text, 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0));
    json_t *character = json_stringn(text, size); /* refuses what is not UTF-8 */
    bool is_printable = character && (bytes[0] != 0xC2 || bytes[1] >= 0xA0);
    json_decref(character);
    return is_printable ? size : 0;
}

void text_make_printable(char *text)
{
    while (*text) {
        size_t size = printable_size(text);
        if (size == 0)
            *text++ = '?';
        text += size;
    }
}

void notice_add(char notice[NOTICE_SIZE], const char *message)
{
    size_t used = strlen(notice);
    if (message && message[0])
        snprintf(notice + used, NOTICE_SIZE - used, "%s%s", used ? "; " : "", message);
}

const char *text_of_ms(double ms, char text[MS_TEXT_SIZE])
{
    long long microseconds = llround(fmax(ms, 0) * 1e3);
    snprintf(text, MS_TEXT_SIZE, "%lld.%03lld", microseconds / 1000, microseconds % 1000);
    return text;
}
