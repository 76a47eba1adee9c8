#include "tests/http/fixtures.h"

#include <unistd.h>

struct daemon server;

void start_faulty(struct daemon_options options)
{
    options.env[0] = scratch_text("LD_PRELOAD=%s/preload/faults.so", test_program_folder());
    options.env[1] = scratch_text("FAULT_FOLDER=%s", scratch_path(""));
    daemon_start(&server, options);
}

void inject_fault(const char *name)
{
    scratch_write(name, "", 0);
}

void end_fault(const char *name)
{
    cr_assert_eq(unlink(scratch_path(name)), 0);
}

const char *token_option(void)
{
    static const char text[] = "alice " ALICE "\nbob " BOB "\n";
    return scratch_text("--token-file=%s", scratch_write_text("tokens", text));
}

void act_as(const char *token)
{
    snprintf(server.address.token, sizeof server.address.token, "%s", token);
}

struct blob make_scene(unsigned seed, size_t splats)
{
    struct splat_row *records = calloc(splats, sizeof *records);
    cr_assert_not_null(records);
    for (size_t i = 0; i < splats; i++) {
        for (int axis = 0; axis < 3; axis++) {
            records[i].centre[axis] = (float)(rand_r(&seed) % 2000) / 1000 - 1;
            records[i].scale[axis] = (float)(10 + rand_r(&seed) % 100) / 1000;
            records[i].color[axis] = (uint8_t)rand_r(&seed);
        }
        records[i].color[3] = 200;
        memcpy(records[i].rotation, (uint8_t[]){255, 128, 128, 128}, 4);
    }
    struct blob scene;
    scene.data =
        scratch_read(scratch_write("made", records, splats * sizeof *records), &scene.size);
    free(records);
    return scene;
}

const char *write_scene(const char *name, unsigned seed)
{
    struct blob scene = make_scene(seed, 200);
    return scratch_write(name, scene.data, scene.size);
}

const char *write_numbered_scenes(int count, size_t splats)
{
    for (int i = 0; i < count; i++) {
        struct blob scene = make_scene((unsigned)i, splats);
        scratch_write(scratch_text("runs/%d.splat", i), scene.data, scene.size);
    }
    return scratch_path("runs");
}

struct blob fetch(const char *path)
{
    const struct http_reply *reply = http_get(server.http, path);
    cr_assert_eq(reply->status, 200, "%s gave %d: %s", path, reply->status, reply->text);
    struct blob body;
    body.data = scratch_read(scratch_write("fetched", reply->text, reply->size), &body.size);
    return body;
}

bool blobs_equal(struct blob a, struct blob b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

int begin_get(const char *path, const char *token)
{
    return socket_open(server.port, scratch_text("GET %s HTTP/1.1\r\nHost: localhost\r\n"
                                                 "Authorization: Bearer %s\r\n\r\n",
                                                 path, token ? token : "none"));
}

void assert_start_fails(struct daemon_options options, int status, const char *words)
{
    struct daemon failed;
    cr_assert_not(daemon_try_start(&failed, options), "it started in spite of: %s", words);
    cr_assert_eq(daemon_wait(&failed), status, "%s", daemon_log(&failed));
    cr_assert(strstr(daemon_log(&failed), words), "no '%s' in: %s", words, daemon_log(&failed));
}
