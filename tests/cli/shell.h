/* Runs command lines as a person would type them, in the test's own folder, with the executable
 * under test on the PATH. */
#pragma once

#include <criterion/criterion.h>

#include "tests/support/scratch.h"

enum { CLI_TEST_SECONDS = 180 };

/* Small frames keep the CPU device quick. */
#define RENDER "relightd render width=48 height=32 "

struct outcome {
    int status;
    const char *out, *err;
};

/* In bash, where any failing command ends the script. */
struct outcome shell(const char *script);

/* Asserts success, and gives standard output. */
const char *succeeds(const char *script);
/* The same for a Python program, which has numpy as `np` and `run(command)` for a shell. */
void python_succeeds(const char *program);
/* Asserts this exit code, and these words on standard error. */
void fails(int status, const char *script, const char *words);
void assert_holds(const char *text, const char *words);

/* Writes a training folder: a small coloured ball, and two 64x48 cameras "front" and "side". */
void write_scene_folder(const char *name);
/* One named garden, for a suite's .init. */
void write_garden(void);
