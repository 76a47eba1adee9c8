#include "renderer/base/percent.h"

#include <ctype.h>
#include <stdlib.h>

size_t percent_decode(char *text, size_t size, char plus)
{
    size_t used = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '%' && i + 2 < size && isxdigit((unsigned char)text[i + 1]) &&
            isxdigit((unsigned char)text[i + 2])) {
            text[used++] = (char)strtol((char[]){text[i + 1], text[i + 2], '\0'}, NULL, 16);
            i += 2;
        } else {
            text[used++] = (char)(text[i] == '+' ? plus : text[i]);
        }
    }
    return used;
}
