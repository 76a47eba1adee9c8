#include "renderer/params/describe.h"

#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/params/param_value.h"

static const char introduction[] =
    "# Frame parameters\n"
    "\n"
    "<!-- Generated from renderer/params/param_table.c and manual.c.\n"
    "     To refresh: UPDATE_DOCS=1 make test-unit FILTER='describe/*' -->\n"
    "\n"
    "The query, a JSON body and the command line take the same names.\n"
    "\n"
    "| Value | In text | In JSON |\n"
    "|---|---|---|\n"
    "| Angle | radians, or degrees as `45deg` | a number of radians, or `\"45deg\"` |\n"
    "| Vector | `1,2,3` | `[1, 2, 3]`; a pose may also be a list of rows |\n"
    "| Colour | `ff8800`, or `%23ff8800` with its `#` escaped | `\"#ff8800\"` |\n"
    "| Word | in any letter case | a string |\n"
    "| `lights`, `objects`, `keys` | JSON, percent-encoded in a query | an array |\n"
    "| Range | `0..360deg`, `0,0,0..1,0,0` | the same text, as a string |\n"
    "\n"
    "A parameter that is unknown, repeated, out of range or in conflict is refused by name. No\n"
    "value is clamped. One that the mode or format does not use is accepted.\n";

static const char closing[] =
    "\n"
    "## Conflicts\n"
    "\n"
    "- Two ways of placing the camera: the orbit (`yaw`, `pitch`, `distance`), `camera`,\n"
    "  `camera_name`, `pose`. See [Cameras](cameras.md).\n"
    "- `fov` with `fx` or `fy`.\n"
    "- `mode` with `layers`, and `layers` in any format but `npz` and `exr`.\n"
    "- An object's `matrix` with its `position`, `yaw` or `scale`.\n"
    "- `background=transparent` with `format=jpeg`.\n"
    "- `background=env` with no `env`.\n"
    "- A range with no `frames` or `keys`.\n"
    "- `camera=all` with `frames` or `keys`.\n"
    "\n"
    "## Sweeps\n"
    "\n"
    "With `frames=N`, frame k of a range `a..b` has a + (b - a) k / N. The end is never reached,\n"
    "so a full turn does not repeat its first frame, and `camera=0..96&frames=96` plays 96\n"
    "cameras. Whole numbers are rounded towards the start. Each end carries its own unit:\n"
    "`-90deg..90deg`. `frame=K` gives the same file as the single request with frame K's values.\n"
    "An angle round the up axis may run past a full turn, as in `yaw=90deg..450deg`.\n"
    "[Recipes](recipes.md#fly-through-a-scene) says how a path through `keys` moves.\n";

static const struct {
    const char *group, *title;
} sections[] = {
    {"scene", "Scene"},     {"view", "View"},         {"camera", "Cameras and lenses"},
    {"light", "Light"},     {"material", "Material"}, {"shape", "Shape"},
    {"display", "Display"}, {"output", "Output"},
};

static void write_heading(const char *title, FILE *out)
{
    fprintf(out, "\n## %s\n\n| Name | Meaning | Values | Default |\n|---|---|---|---|\n", title);
}

static void write_row(const struct param *param, FILE *out)
{
    char range[RANGE_TEXT_SIZE];
    param_range_text(param, range);
    fprintf(out, "| `%s` | %s | %s | ", param->name, param->help, range);
    if (param->default_note || !param->initial)
        fprintf(out, "%s |\n", param->default_note ? param->default_note : "none");
    else
        fprintf(out, "`%s` |\n", param->initial);
}

void param_table_write_markdown(FILE *out)
{
    fputs(introduction, out);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        write_heading(sections[i].title, out);
        for (int id = 0; id < PARAM_COUNT; id++)
            if (strcmp(param_table[id].group, sections[i].group) == 0)
                write_row(&param_table[id], out);
    }
    write_heading("Members of each of `lights`", out);
    for (int id = 0; id < FIELD_COUNT; id++)
        write_row(&light_table[id], out);
    write_heading("Members of each of `objects`", out);
    for (int id = 0; id < OBJECT_FIELD_COUNT; id++)
        write_row(&object_table[id], out);
    fputs(closing, out);
}
