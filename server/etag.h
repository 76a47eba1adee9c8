/* Entity tags, and the conditions of RFC 9110, section 13, that name them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Quoted, as a header has it. Empty stands for something that does not exist. */
struct etag {
    char text[19];
};

struct etag etag_of_hash(uint64_t hash);

/* A request's headers; NULL where one is absent. */
struct conditions {
    const char *if_match, *if_none_match;
};

bool conditions_pass_if_match(const struct conditions *conditions, const struct etag *current);
bool conditions_pass_if_none_match(const struct conditions *conditions, const struct etag *current);
