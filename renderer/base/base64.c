#include "renderer/base/base64.h"

#include <pthread.h>
#include <string.h>

enum { NOT_A_DIGIT = 0x80 };

static uint8_t values[256];

static void fill_values(void)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    memset(values, NOT_A_DIGIT, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i;
}

bool base64_decode_in_place(uint8_t *text, size_t count)
{
    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    pthread_once(&filled, fill_values);
    while (count % 4 != 0)
        text[count++] = 'A';
    unsigned seen = 0;
    uint8_t *out = text;
    for (const uint8_t *in = text; in < text + count; in += 4, out += 3) {
        const unsigned group[4] = {values[in[0]], values[in[1]], values[in[2]], values[in[3]]};
        seen |= group[0] | group[1] | group[2] | group[3];
        out[0] = (uint8_t)(group[0] << 2 | group[1] >> 4);
        out[1] = (uint8_t)(group[1] << 4 | group[2] >> 2);
        out[2] = (uint8_t)(group[2] << 6 | group[3]);
    }
    return !(seen & NOT_A_DIGIT);
}
