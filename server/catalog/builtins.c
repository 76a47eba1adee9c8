#include "server/catalog/builtins.h"

#include <string.h>

/* In the order of enum scene_kind. */
static const char *const scene_ids[] = {"ellipsoid", "materials", "alcove", NULL};
static const char *const env_ids[] = {ENV_BUILTIN_NAMES, ENV_CAPTURED, NULL};

const char *const *builtin_ids(enum catalog_kind kind)
{
    return kind == CATALOG_SCENE ? scene_ids : env_ids;
}

bool is_builtin_id(enum catalog_kind kind, const char *id)
{
    for (const char *const *name = builtin_ids(kind); *name; name++)
        if (strcmp(*name, id) == 0)
            return true;
    return false;
}

struct scene *builtin_scene(const char *id, struct error *err)
{
    int index = 0;
    while (scene_ids[index + 1] && strcmp(id, scene_ids[index]) != 0)
        index++;
    return scene_builtin(SCENE_ELLIPSOID + index, err);
}
