/* What a scene's frames are waiting for. */
#include "server/catalog/state.h"

struct catalog_activity catalog_activity(struct catalog *catalog, const char *scene)
{
    struct catalog_activity activity = {0};
    struct resident *resident = NULL;
    pthread_mutex_lock(&catalog->lock);
    struct entry *entry = entry_find(catalog, CATALOG_SCENE, scene);
    if (entry && entry->waiters > 0 && entry->refresh != REFRESH_IDLE) {
        activity = (struct catalog_activity){"load", entry_loaded_share(entry)};
    } else if (entry && entry->resident) {
        resident = entry->resident;
        resident->references++;
    }
    pthread_mutex_unlock(&catalog->lock);
    if (resident)
        activity.task = renderer_preparing(catalog->renderer, resident->scene, &activity.share);
    resident_release(resident);
    return activity;
}
