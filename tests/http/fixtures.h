/* What the HTTP tests share. Each test has a process, and so all of this, to itself. */
#pragma once

#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/daemon.h"
#include "tests/support/scratch.h"

#define TINY "/v1/render?width=32&height=24"
#define HOST "Host: localhost\r\n"
#define ALICE "alice-0123456789"
#define BOB "bob+0123456789ab"

#define REQUESTS "relightd_queue_requests"
#define WAITING "relightd_queue_waiting"
#define FRAMES_DRAWN "relightd_stage_seconds_count{stage=\"total\"}"

extern struct daemon server;

/* Starts `server` with these arguments. */
#define START(...) daemon_start(&server, (struct daemon_options){.args = {__VA_ARGS__}})
/* The same with tests/preload/faults.c in it. */
#define START_FAULTY(...) start_faulty((struct daemon_options){.args = {__VA_ARGS__}})
#define SEND(...) http_send(server.http, (struct http_request){__VA_ARGS__})

void start_faulty(struct daemon_options options);
void inject_fault(const char *name);
void end_fault(const char *name);

/* Writes a token file for alice and bob, and gives the option that names it. */
const char *token_option(void);
/* Later requests carry this token, unless they give their own. */
void act_as(const char *token);

struct blob {
    const char *data;
    size_t size;
};

struct splat_row {
    float centre[3], scale[3];
    uint8_t color[4], rotation[4];
};

/* A .splat file of a seeded cloud. */
struct blob make_scene(unsigned seed, size_t splats);
/* Writes a small one in the scratch folder, and gives its path. */
const char *write_scene(const char *name, unsigned seed);

/* Writes runs/0.splat and so on, and gives the folder's path. */
const char *write_numbered_scenes(int count, size_t splats);

/* Gets a 200 and keeps its body. */
struct blob fetch(const char *path);
bool blobs_equal(struct blob a, struct blob b);

/* Sends a GET on a socket of its own, and does not wait. `token` may be NULL. */
int begin_get(const char *path, const char *token);
/* Asserts that the daemon does not start, with this exit status and these words in its log. */
void assert_start_fails(struct daemon_options options, int status, const char *words);
