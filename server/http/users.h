/* Who may come in, and by which token. The list does not change once it is read. */
#pragma once

#include "server/schedule/scheduler.h"

enum { USER_NAME_SIZE = 65, TOKEN_SIZE = 257, SAFE_TOKEN_LENGTH = 16 };

struct user {
    char name[USER_NAME_SIZE]; /* UTF-8, and safe as a folder's name */
    struct account account;
    struct gate_usage loads;
    atomic_uint_fast64_t requests, gpu_microseconds;
};

struct users {
    struct user *list;
    size_t count;
    struct credential {
        char token[TOKEN_SIZE]; /* padded with zeros */
        size_t user;
    } * credentials;
    size_t credential_count; /* 0 when no token is asked for */
    bool has_short_token;    /* which could be guessed, or is a name whose token was left out */
};

/* Each of these two fills in an all-zero `users`, which is to be freed also after a failure. */

/* Everybody is the user "default". */
bool users_open(struct users *users, struct error *err);
/* One "USER TOKEN" or "TOKEN" a line. No message quotes a token. */
bool users_read(struct users *users, const char *path, struct error *err);

void users_free(struct users *users);

/* Takes the same time whichever bytes of the token are right. NULL if it is nobody's. */
struct user *users_find(const struct users *users, const char *token);
