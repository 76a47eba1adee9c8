/* How parameters bear on each other. Requests are checked and completed by these rules, and the
 * schema publishes them. */
#pragma once

#include "renderer/params/params.h"

/* Whether a request may name only one of the two. */
bool params_conflict(enum param_id a, enum param_id b);
bool params_check_conflicts(const struct frame_params *params, struct error *err);

/* A default that follows from what else a request names. Lists end with PARAM_COUNT. */
struct default_rule {
    enum param_id id;
    const char *value;
    const enum param_id *with; /* any of these; NULL stands for all that relight */
    const enum param_id *unless;
};

/* NULL if the parameter has none. */
const struct default_rule *default_rule_of(enum param_id id);
bool default_rule_applies_with(const struct default_rule *rule, enum param_id id);
bool default_rule_yields_to(const struct default_rule *rule, enum param_id id);

/* Whether it names a light or a material, of the frame or of an object. */
bool params_ask_for_light(const struct frame_params *params);

/* Applies every rule. It goes after the scene's own defaults, and wins over them. */
void params_apply_default_rules(struct frame_params *params);

/* Takes a scene's own defaults as if the request had named them, but for those that it names
 * itself and those that would spoil what it asks for. */
void params_take_pinned(struct frame_params *params, const struct frame_params *pinned);

/* Lays a key over a request that has taken those. `named` marks what the request itself gave. */
void params_take_key(struct frame_params *params, const struct frame_params *key,
                     const bool named[PARAM_COUNT]);

/* As if it had never been given. */
void params_forget(struct frame_params *params, enum param_id id);
