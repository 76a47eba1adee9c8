#include "renderer/scene/formats/foreign.h"

#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/source.h"

static const char checkpoint[] =
    "this is a PyTorch checkpoint, not a splat file; have the trainer save a PLY (often "
    "point_cloud/iteration_N/point_cloud.ply) and open that";
static const char web_page[] = "this is a web page, not a splat file; download the raw file itself";
static const char picture[] = "this is a picture, not a splat file";

/* Each is long enough that no headerless .splat file will start with it by chance. */
static const struct {
    const char *start;
    const char *message;
} signatures[] = {
    {"version https://git-lfs",
     "this is a Git LFS pointer, not the file itself; run `git lfs pull` "
     "in its repository"},
    {"/annex/objects/",
     "this is a git-annex pointer, not the file itself; run `git annex get` on it"},
    {"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", checkpoint},
    {"<!DOCTYPE", web_page},
    {"<!doctype", web_page},
    {"<html", web_page},
    {"\x89PNG\r\n", picture},
    {"#?RADIANCE", picture},
};

bool refuse_mesh(struct error *err)
{
    return unreadable(err, "this is a mesh, not Gaussian splats; convert it first, for example "
                           "with Mesh2Splat");
}

bool refuse_point_cloud(struct error *err)
{
    return unreadable(err, "this is a plain point cloud, not Gaussian splats: its points have no "
                           "scale or rotation; open the trainer's output, not its input (MeshLab "
                           "also discards these properties on saving)");
}

bool refuse_checkpoint(struct error *err)
{
    return unreadable(err, "%s", checkpoint);
}

bool check_not_foreign(const struct bytes *head, struct error *err)
{
    if (head->size == 0)
        return unreadable(err, "the file is empty, and so incomplete; " COPY_ADVICE);
    const char *text = (const char *)head->data;
    text += strspn(text, " \r\n");
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (strncmp(text, signatures[i].start, strlen(signatures[i].start)) == 0)
            return unreadable(err, "%s", signatures[i].message);
    return true;
}
