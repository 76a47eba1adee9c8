#include "server/http/users.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/bytes.h"
#include "server/catalog/roots.h"

#define DEFAULT_USER "default"
#define BLANKS " \t\r\n"

/* It becomes a part of ids, and the name of a folder. */
static bool is_user_name(const char *name)
{
    return name_is_servable(name, strlen(name)) && !strchr(name, '\\') &&
           strlen(name) < USER_NAME_SIZE;
}

static bool is_token(const char *token)
{
    for (const char *byte = token; *byte; byte++)
        if (!isgraph((unsigned char)*byte))
            return false;
    return strlen(token) < TOKEN_SIZE;
}

static bool find_or_add_user(struct users *users, const char *name, size_t *index,
                             struct error *err)
{
    for (*index = 0; *index < users->count; ++*index)
        if (strcmp(users->list[*index].name, name) == 0)
            return true;
    struct user *list = reallocarray(users->list, users->count + 1, sizeof *list);
    if (!list)
        return error_out_of_memory(err);
    users->list = list;
    list[users->count++] = (struct user){0};
    snprintf(list[*index].name, USER_NAME_SIZE, "%s", name);
    return true;
}

static bool add_credential(struct users *users, const char *name, const char *token,
                           struct error *err)
{
    if (!is_user_name(name))
        return error_set(err, ERROR_INVALID,
                         "a user's name is up to %d bytes of UTF-8, with no slash or leading dot",
                         USER_NAME_SIZE - 1);
    if (!is_token(token))
        return error_set(
            err, ERROR_INVALID,
            "a token is up to %d printable ASCII characters; `openssl rand -hex 16` makes one",
            TOKEN_SIZE - 1);
    if (users->credential_count > 0 && users_find(users, token))
        return error_set(err, ERROR_INVALID, "this token is on an earlier line too");

    struct credential *all =
        reallocarray(users->credentials, users->credential_count + 1, sizeof *all);
    if (!all)
        return error_out_of_memory(err);
    users->credentials = all;
    users->has_short_token |= strlen(token) < SAFE_TOKEN_LENGTH;
    struct credential *added = &all[users->credential_count++];
    *added = (struct credential){0};
    snprintf(added->token, TOKEN_SIZE, "%s", token);
    return find_or_add_user(users, name, &added->user, err);
}

static bool add_line(struct users *users, char *line, struct error *err)
{
    line += byte_order_mark_size(line, strlen(line));
    char *rest;
    const char *first = strtok_r(line, BLANKS, &rest);
    if (!first || first[0] == '#')
        return true;
    const char *second = strtok_r(NULL, BLANKS, &rest);
    /* Read as a pair, "TOKEN #note" would make the note a token. */
    if (second && (second[0] == '#' || strtok_r(NULL, BLANKS, &rest)))
        return error_set(err, ERROR_INVALID,
                         "write \"USER TOKEN\" or \"TOKEN\", and comments on lines of their own");
    return add_credential(users, second ? first : DEFAULT_USER, second ? second : first, err);
}

bool users_open(struct users *users, struct error *err)
{
    size_t index;
    return find_or_add_user(users, DEFAULT_USER, &index, err);
}

bool users_read(struct users *users, const char *path, struct error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno(err, "cannot read the token file %s", path);
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    ssize_t size;
    for (unsigned number = 1; ok && (size = getline(&line, &capacity, file)) >= 0; number++) {
        /* Cut at each NUL, a UTF-16 file would give tokens of one letter. */
        ok = strlen(line) == (size_t)size
                 ? add_line(users, line, err)
                 : error_set(err, ERROR_INVALID, "this is not plain text; save it as UTF-8");
        if (!ok)
            error_prefix(err, "%s, line %u", path, number);
    }
    if (ok && ferror(file))
        ok = error_set_errno(err, "cannot read the token file %s", path);
    free(line);
    fclose(file);
    if (ok && users->credential_count == 0)
        return error_set(err, ERROR_INVALID, "%s holds no token; write \"USER TOKEN\" on each line",
                         path);
    return ok;
}

void users_free(struct users *users)
{
    free(users->list);
    free(users->credentials);
    *users = (struct users){0};
}

struct user *users_find(const struct users *users, const char *token)
{
    if (users->credential_count == 0)
        return users->list;
    if (!token || strlen(token) >= TOKEN_SIZE)
        return NULL;
    char padded[TOKEN_SIZE] = {0};
    memcpy(padded, token, strlen(token) + 1);
    struct user *found = NULL;
    for (size_t i = 0; i < users->credential_count; i++) {
        const volatile char *known = users->credentials[i].token; /* no early exit */
        char difference = 0;
        for (size_t at = 0; at < TOKEN_SIZE; at++)
            difference |= known[at] ^ padded[at];
        if (difference == 0)
            found = &users->list[users->credentials[i].user];
    }
    return found;
}
