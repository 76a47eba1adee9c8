#include "server/http/target.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/base/percent.h"

#define TOKEN_PAIR "token="

static bool decode(char *text)
{
    size_t size = percent_decode(text, strlen(text), '+');
    text[size] = '\0';
    return size == strlen(text);
}

/* Moves the token's value to `spare`, and closes the gap that its pair leaves in the query. */
static bool extract_token(struct target *target, char *spare, struct error *err)
{
    char *kept = target->query;
    bool repeated = false;
    char *rest;
    for (char *pair = strtok_r(kept, "&", &rest); pair; pair = strtok_r(NULL, "&", &rest)) {
        size_t size = strlen(pair);
        if (strncmp(pair, TOKEN_PAIR, strlen(TOKEN_PAIR)) == 0) {
            repeated |= target->token != NULL;
            target->token = memcpy(spare, pair + strlen(TOKEN_PAIR), size + 1 - strlen(TOKEN_PAIR));
        } else {
            if (kept != target->query)
                *kept++ = '&';
            memmove(kept, pair, size);
            kept += size;
        }
    }
    *kept = '\0';
    if (repeated)
        return error_set_field(err, "token", "token is given twice; give it once");
    if (target->token && !decode(target->token))
        return error_set_field(err, "token", "token holds a NUL byte");
    return true;
}

bool target_parse(struct target *target, const char *text, struct error *err)
{
    size_t size = strlen(text) + 1;
    *target = (struct target){.path = malloc(2 * size + 1)};
    if (!target->path)
        return error_out_of_memory(err);
    memcpy(target->path, text, size);
    target->path[size] = '\0';
    size_t path_size = strcspn(text, "?");
    target->path[path_size] = '\0';
    target->query = target->path + path_size + 1;
    if (!decode(target->path))
        return error_set(err, ERROR_INVALID, "the path holds a NUL byte");
    return extract_token(target, target->path + size + 1, err);
}

void target_free(struct target *target)
{
    free(target->path);
    *target = (struct target){0};
}
