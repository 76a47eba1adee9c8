#include "tests/support/proxy.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_files.h"

static struct bytes scene_file(uint32_t count, unsigned seed)
{
    struct splat_list splats = random_splats(count, 0, seed);
    struct bytes file = write_dot_splat(&splats);
    free(splats.items);
    return file;
}

void backend_start(struct daemon *daemon, unsigned scene_count)
{
    static const char tokens[] = "ada " PROXY_TOKEN "\n";
    static unsigned written;
    for (; written < scene_count; written++) {
        struct bytes file = scene_file(50, written);
        scratch_write(scratch_text("scenes/%u é.splat", written), file.data, file.size);
        bytes_free(&file);
    }
    daemon_start(daemon, (struct daemon_options){
                             .args = {"--token-file", scratch_write_text("tokens", tokens),
                                      "--data", scratch_path("data"), scratch_path("scenes")}});
    snprintf(daemon->address.token, sizeof daemon->address.token, PROXY_TOKEN);
}

/* `changes` holds pairs of old and new text, then NULL. */
static const char *adapt(const char *path, const char *const *changes)
{
    struct bytes text = {0};
    const char *shipped = scratch_read(path, NULL);
    put_bytes(&text, shipped, strlen(shipped));
    for (; *changes; changes += 2)
        replace_text(&text, changes[0], changes[1]);
    const char *adapted = scratch_write("proxy.conf", text.data, text.size);
    bytes_free(&text);
    return adapted;
}

static void prepare(struct proxy *proxy, const char *url)
{
    *proxy =
        (struct proxy){.address.token = PROXY_TOKEN, .log_path = scratch_write("proxy.log", "", 0)};
    snprintf(proxy->address.url, sizeof proxy->address.url, "%s", url);
    snprintf(proxy->address.socket, sizeof proxy->address.socket, "%s",
             scratch_path("proxy.socket"));
}

static void launch(struct proxy *proxy, const char *command)
{
    const char *script =
        scratch_text("PATH=$PATH:/usr/sbin; exec %s >>%s 2>&1", command, proxy->log_path);
    proxy->pid = fork();
    cr_assert_geq(proxy->pid, 0);
    if (proxy->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execl("/bin/sh", "sh", "-c", script, NULL);
        _exit(127);
    }
    proxy->http = http_open(&proxy->address);
    for (double deadline = clock_ms() + 30000; http_get(proxy->http, "/healthz")->status != 200;
         usleep(20000))
        cr_assert(clock_ms() < deadline && waitpid(proxy->pid, NULL, WNOHANG) == 0,
                  "%s did not start:\n%s", command, scratch_read(proxy->log_path, NULL));
}

static const char *address_of(const struct daemon *daemon)
{
    return scratch_text("127.0.0.1:%d", daemon->port);
}

void haproxy_start(struct proxy *proxy, const struct daemon daemons[3])
{
    prepare(proxy, "http://localhost");
    const char *const changes[] = {
        "127.0.0.1:8480",        proxy->address.socket,   "127.0.0.1:8470",
        address_of(&daemons[0]), "127.0.0.1:8471",        address_of(&daemons[1]),
        "127.0.0.1:8472",        address_of(&daemons[2]), NULL};
    launch(proxy, scratch_text("haproxy -db -f %s", adapt("deploy/haproxy/haproxy.cfg", changes)));
}

void nginx_start(struct proxy *proxy, const struct daemon *daemon)
{
    prepare(proxy, "https://lab.example/lab/relight");
    cr_assert(scratch_run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj "
        "/CN=lab.example "
        "-addext subjectAltName=DNS:lab.example -keyout site.key -out site.pem 2>/dev/null"));
    proxy->address.ca_file = scratch_path("site.pem");
    const char *const changes[] = {"listen 443",
                                   scratch_text("listen unix:%s", proxy->address.socket),
                                   "127.0.0.1:8470",
                                   address_of(daemon),
                                   "/etc/ssl/certs/relightd.pem",
                                   proxy->address.ca_file,
                                   "/etc/ssl/private/relightd.key",
                                   scratch_path("site.key"),
                                   "/var/log/nginx/relightd.log",
                                   proxy->log_path,
                                   NULL};
    /* Like a distribution's main file, it has logs that would take the query if they were used. */
    const char *outer = scratch_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
        "http { access_log %s; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;\n"
        "uwsgi_temp_path t; scgi_temp_path t; include %s; }\n",
        proxy->log_path, adapt("deploy/nginx/relightd.conf", changes));
    launch(proxy, scratch_text("nginx -e stderr -p %s -c %s", scratch_path(""),
                               scratch_write_text("nginx.conf", outer)));
}

const char *proxy_stop(struct proxy *proxy)
{
    http_close(proxy->http);
    kill(proxy->pid, SIGTERM);
    cr_assert_eq(waitpid(proxy->pid, NULL, 0), proxy->pid);
    return scratch_read(proxy->log_path, NULL);
}

const char *text_repeated(const char *text, size_t times)
{
    struct bytes all = {0};
    for (size_t i = 0; i < times; i++)
        put_bytes(&all, text, strlen(text));
    const char *kept = scratch_text("%.*s", (int)all.size, (const char *)all.data);
    bytes_free(&all);
    return kept;
}

void assert_passed_through(struct proxy *proxy, struct daemon *daemon, struct http_request request,
                           int status)
{
    const struct http_reply *direct = http_send(daemon->http, request);
    const struct http_reply *proxied = http_send(proxy->http, request);
    cr_assert(direct->status == status && proxied->status == status,
              "%s: %d directly and %d through the proxy", request.path, direct->status,
              proxied->status);
    cr_assert(direct->size == proxied->size &&
                  memcmp(direct->text, proxied->text, direct->size) == 0,
              "%s differs", request.path);
}

void assert_upload_passes(struct proxy *proxy)
{
    const char *path = "/v1/scenes/uploads/ada/my%20scan%20100%25.splat";
    struct bytes file = scene_file(40000, 1);
    const struct http_reply *reply = http_send(
        proxy->http, (struct http_request){"PUT", path, .body = file.data, .body_size = file.size});
    cr_assert_eq(reply->status, 201, "%s", reply->text);
    bytes_free(&file);
    reply = http_get(proxy->http,
                     "/v1/render?width=16&height=16&scene=uploads/ada/my+scan+100%25.splat");
    cr_assert_eq(reply->status, 200, "%s", reply->text);
    cr_assert_eq(
        http_send(proxy->http, (struct http_request){.method = "DELETE", .path = path})->status,
        204);
    cr_assert_eq(http_get(proxy->http, path)->status, 404);
}
