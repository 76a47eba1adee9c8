#include "renderer/scene/formats/ply_value.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"

static const uint8_t *append_digits(const uint8_t *text, uint64_t *number)
{
    for (; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (*text - '0');
    return text;
}

/* Digits around a point, as nearly all words are, several times faster than strtod. The result may
 * be off in a double's last place, far below the floats that are kept. NULL for any other word. */
static const uint8_t *plain_decimal(const uint8_t *text, double *value)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    enum { DIGIT_LIMIT = 18 };
    bool negative = *text == '-';
    const uint8_t *start = text + negative;
    uint64_t number = 0;
    const uint8_t *point = append_digits(start, &number);
    const uint8_t *fraction = point + (*point == '.');
    const uint8_t *significant = fraction;
    while (number == 0 && *significant == '0')
        significant++;
    size_t whole_digits = (size_t)(point - start);
    size_t uncounted = number == 0 && whole_digits == 1;
    const uint8_t *end = append_digits(significant, &number);
    size_t places = (size_t)(end - fraction);
    if (whole_digits == 0 || !ply_is_space(*end) || places >= COUNT_OF(tens) ||
        whole_digits - uncounted + (size_t)(end - significant) > DIGIT_LIMIT)
        return NULL;
    *value = (double)(int64_t)number / tens[places] * (1 - 2 * negative);
    return end;
}

const uint8_t *ply_text_value(const uint8_t *text, double *value, struct error *err)
{
    while (*text && ply_is_space(*text))
        text++;
    const uint8_t *plain_end = plain_decimal(text, value);
    if (plain_end)
        return plain_end;
    char *end = NULL;
    *value = strtod((const char *)text, &end);
    if ((const uint8_t *)end != text && ply_is_space((uint8_t)*end))
        return (const uint8_t *)end;
    const char *word = (const char *)text;
    int length = (int)strcspn(word, " \t\r\n");
    error_set(err, ERROR_UNREADABLE, "the PLY text has \"%.*s\" where a number should be",
              length < 40 ? length : 40, word);
    return NULL;
}
