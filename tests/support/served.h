/* Small files to serve, and a catalogue over them. Names are in the test's scratch folder, and
 * every function asserts. */
#pragma once

#include "server/catalog/catalog.h"

/* A scene's count tells which file it came from. Each function gives the
 * file's path. */
const char *served_ply(const char *name, uint32_t count);
const char *served_splat(const char *name, uint32_t count);
/* One splat, whose numbers are in the file that `uri` names; served_gltf_buffer writes that. */
const char *served_gltf(const char *name, const char *uri);
const char *served_gltf_buffer(const char *name, float x);
const char *served_cameras(const char *name, unsigned count);
const char *served_hdr(const char *name, uint8_t level);

/* Dates the files that were just written an hour back. */
void served_backdate(void);
/* Does that and waits, so that the catalogue must have noticed what was done to them. */
void served_settle(void);

/* Under root, becomes another account for a while. */
void served_drop_privileges(void);
void served_regain_privileges(void);

/* Takes names, each of which may start with "NAME:". */
#define SERVE(...) served_catalog((const char *[]){__VA_ARGS__, NULL}, (struct catalog_options){0})
struct catalog *served_catalog(const char *const *names, struct catalog_options options);

/* The ids with a space between them. */
const char *served_ids(struct catalog *catalog, enum catalog_kind kind);
const char *ids_in_list(const json_t *list);

struct catalog_hold served_hold(struct catalog *catalog, struct catalog_query query);
uint32_t served_count(struct catalog *catalog, const char *id);
const char *served_version(struct catalog *catalog, const char *id);
/* `camera_file` may be NULL. */
size_t served_camera_count(struct catalog *catalog, const char *id, const char *camera_file);
/* A member of the scene's JSON, compact and with single quotes. */
const char *served_member(struct catalog *catalog, const char *id, const char *name);
/* Asks about the scene of a frame with this query. It is valid until the next call. */
struct catalog_query served_query(const char *id, const char *query);
/* Also checks that the message gives away no path of the host. */
void served_expect_error(struct catalog *catalog, struct catalog_query query, enum error_kind kind,
                         const char *words);

#define ABOUT(id) ((struct catalog_query){.scene = (id), .info_only = true})
#define DRAWING(id) ((struct catalog_query){.scene = (id)})
