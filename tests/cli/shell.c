#include "tests/cli/shell.h"

#include <math.h>
#include <stdio.h>

#include "tests/support/daemon.h"

struct outcome shell(const char *script)
{
    scratch_write_text(".harness/script", script);
    cr_assert(scratch_run("ln -sf '%s' .harness/relightd; PATH=\"$PWD/.harness:$PATH\" "
                          "XDG_STATE_HOME=$PWD/.harness no_proxy='*' bash -eo pipefail "
                          ".harness/script </dev/null >.harness/out 2>.harness/err; "
                          "echo $? >.harness/status",
                          daemon_program()));
    return (struct outcome){.status = atoi(scratch_read(scratch_path(".harness/status"), NULL)),
                            .out = scratch_read(scratch_path(".harness/out"), NULL),
                            .err = scratch_read(scratch_path(".harness/err"), NULL)};
}

static struct outcome exits_with(int status, const char *script)
{
    struct outcome outcome = shell(script);
    cr_assert_eq(outcome.status, status, "%s\nexited with %d:\n%s%s", script, outcome.status,
                 outcome.out, outcome.err);
    return outcome;
}

const char *succeeds(const char *script)
{
    return exits_with(0, script).out;
}

void python_succeeds(const char *program)
{
    const char *whole = scratch_text("import json, subprocess, numpy as np\n"
                                     "from PIL import Image\n"
                                     "def run(command):\n"
                                     "    return subprocess.check_output(command, shell=True)\n%s",
                                     program);
    scratch_write_text(".harness/program.py", whole);
    succeeds("/usr/bin/python3 .harness/program.py");
}

void fails(int status, const char *script, const char *words)
{
    assert_holds(exits_with(status, script).err, words);
}

void assert_holds(const char *text, const char *words)
{
    cr_assert_not_null(strstr(text, words), "\"%s\" is not in:\n%s", words, text);
}

void write_scene_folder(const char *name)
{
    enum { SPLATS = 200 };
    static const char cameras[] =
        "[{\"id\": 0, \"img_name\": \"front\", \"width\": 64, \"height\": 48, \"fx\": 60, "
        "\"fy\": 60, \"position\": [0, 0, -4], \"rotation\": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]},"
        " {\"id\": 1, \"img_name\": \"side\", \"width\": 64, \"height\": 48, \"fx\": 60, "
        "\"fy\": 60, \"position\": [-4, 0, 0], \"rotation\": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]}]";
    scratch_write_text(scratch_text("%s/cameras.json", name), cameras);

    static const char *const properties[] = {"x",      "y",       "z",       "f_dc_0",  "f_dc_1",
                                             "f_dc_2", "opacity", "scale_0", "scale_1", "scale_2",
                                             "rot_0",  "rot_1",   "rot_2",   "rot_3",   NULL};
    FILE *file = fopen(scratch_path(scratch_text("%s/point_cloud.ply", name)), "w");
    cr_assert_not_null(file);
    fprintf(file, "ply\nformat ascii 1.0\nelement vertex %d\n", SPLATS);
    for (const char *const *property = properties; *property; property++)
        fprintf(file, "property float %s\n", *property);
    fprintf(file, "end_header\n");
    for (int i = 0; i < SPLATS; i++) {
        double y = 1 - (2 * i + 1.0) / SPLATS, r = sqrt(1 - y * y);
        double x = r * cos(2.4 * i), z = r * sin(2.4 * i);
        fprintf(file, "%f %f %f %f %f %f 3 -2 -2 -2 1 0 0 0\n", x, y, z, x, y, z);
    }
    cr_assert_eq(fclose(file), 0);
}

void write_garden(void)
{
    write_scene_folder("garden");
}
