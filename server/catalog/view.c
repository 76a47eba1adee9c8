#include "server/catalog/view.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/base/source.h"
#include "renderer/params/param_table.h"
#include "renderer/params/request.h"
#include "server/catalog/stamp.h"

bool is_view_name(const char *name)
{
    return fnmatch("?(*.)" VIEW_FILE, name, FNM_EXTMATCH) == 0;
}

/* What a request gets back must not depend on the scene: a PNG, of one frame, unless it asks. */
static bool check_is_of_the_picture(const struct frame_request *request, struct error *err)
{
    static const enum param_id refused[] = {PARAM_SCENE, PARAM_FORMAT, PARAM_FRAMES, PARAM_FRAME,
                                            PARAM_KEYS,  PARAM_LAYERS, PARAM_DTYPE};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (param_given(&request->params, refused[i]))
            return error_set(err, ERROR_INVALID, "%s is for a request to choose; leave it out",
                             param_table[refused[i]].name);
    return !request->has_all_cameras || error_set(err, ERROR_INVALID, "camera must be one camera");
}

bool view_read(int fd, struct view *view, struct error *err)
{
    struct source source;
    struct bytes text = {0};
    struct frame_request request;
    frame_request_init(&request);
    bool ok = source_of_file(fd, &source, err) &&
              (source.size <= SMALL_JSON_LIMIT ||
               unreadable(err, "it is over the limit of %d KiB", SMALL_JSON_LIMIT >> 10)) &&
              source_load(&source, 0, source.size, &text, err) &&
              frame_request_set_json(&request, text.data, text.size, err) &&
              check_is_of_the_picture(&request, err) && frame_request_finish(&request, NULL, err);
    view->params = request.params;
    view->digest = digest_add(0, text.data, text.size);
    bytes_free(&text);
    frame_request_free(&request);
    if (!ok && (err->kind == ERROR_INVALID || err->kind == ERROR_TOO_LARGE)) {
        err->kind = ERROR_UNREADABLE;
        err->field[0] = '\0';
    }
    return ok;
}

static bool take_if_present(const struct path *folder, const char *name, struct view *view,
                            struct error *err)
{
    struct stat status;
    struct error fault = {0};
    int fd = path_open_in(folder, name, &status, &fault);
    if (fault.kind == ERROR_NOT_FOUND)
        return true;
    if (fd >= 0) {
        if (view_read(fd, view, &fault))
            fault.kind = ERROR_NONE;
        close(fd);
    }
    snprintf(view->name, sizeof view->name, "%s", name);
    *(fault.kind == ERROR_UNREADABLE ? &view->fault : err) = fault;
    return fault.kind == ERROR_NONE || fault.kind == ERROR_UNREADABLE;
}

bool view_find(const struct location *scene, struct view *view, struct error *err)
{
    char name[NAME_MAX + 1];
    if (location_namesake(scene, "." VIEW_FILE, name) &&
        !take_if_present(&scene->folder, name, view, err))
        return false;
    for (size_t i = 0; i < scene->home_count && !view->name[0]; i++)
        if (!take_if_present(&scene->homes[i], VIEW_FILE, view, err))
            return false;
    return true;
}
