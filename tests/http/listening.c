#include <arpa/inet.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/http/fixtures.h"

TestSuite(listening, .timeout = 120);

Test(listening, a_unix_socket_is_taken_over_only_from_a_dead_daemon)
{
    const char *option = scratch_text("--listen=unix:%s", scratch_path("socket"));
    START(option);
    assert_start_fails((struct daemon_options){.args = {option}}, 1, "in use");
    fetch(TINY);
    kill(server.pid, SIGKILL);
    daemon_wait(&server);

    START(option);
    fetch(TINY);
    daemon_stop(&server);
    cr_expect_neq(access(scratch_path("socket"), F_OK), 0);

    const char *file = scratch_write("socket", "mine", 4);
    assert_start_fails((struct daemon_options){.args = {option}}, 1, "in use");
    cr_expect_str_eq(scratch_read(file, NULL), "mine");
}

Test(listening, a_wrong_or_taken_address_is_explained)
{
    assert_start_fails((struct daemon_options){.args = {"--listen=8470"}}, 2, "HOST:PORT");
    assert_start_fails((struct daemon_options){.args = {"--listen=127.0.0.1:70000"}}, 2,
                       "HOST:PORT");
    START(NULL);
    const char *taken = scratch_text("--listen=127.0.0.1:%d", server.port);
    assert_start_fails((struct daemon_options){.args = {taken}}, 1, "in use");
    daemon_stop(&server);
}

Test(listening, tls_serves_the_same_bytes)
{
    cr_assert(scratch_run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                          "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 "
                          "-keyout key.pem -out cert.pem 2>/dev/null"));
    const char *certificate = scratch_path("cert.pem"), *key = scratch_path("key.pem");
    START(NULL);
    struct blob plain = fetch("/v1/render?width=320&height=240&format=npy");
    daemon_stop(&server);

    START("--tls-cert", certificate, "--tls-key", key);
    cr_expect(strstr(server.address.url, "https://"));
    server.address.ca_file = certificate;
    cr_expect(blobs_equal(plain, fetch("/v1/render?width=320&height=240&format=npy")));
    daemon_stop(&server);

    assert_start_fails((struct daemon_options){.args = {"--tls-cert", certificate}}, 2,
                       "--tls-key");
    assert_start_fails(
        (struct daemon_options){.args = {"--tls-cert", key, "--tls-key", certificate}}, 1, "HTTPS");
}

Test(listening, a_passed_socket_keeps_its_clients_across_a_restart)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 8) == 0);
    daemon_start(&server, (struct daemon_options){.passed_socket = fd});
    fetch(TINY);
    daemon_stop(&server);

    int early = begin_get(TINY, NULL);
    daemon_start(&server, (struct daemon_options){.passed_socket = fd});
    cr_expect_eq(socket_status(early), 200);
    daemon_stop(&server);
}
