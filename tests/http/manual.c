/* Runs the examples of docs/api.md as they stand, but for the server's address. */
#include "tests/http/fixtures.h"

TestSuite(manual, .timeout = 120);

/* Saves the page's code blocks of one language as a file. */
static void extract(const char *language, const char *file)
{
    size_t size;
    const char *page = scratch_read("docs/api.md", &size);
    scratch_write("api.md", page, size);
    cr_assert(scratch_run("sed -n '/^```%s$/,/^```$/{/^```/!p}' api.md | "
                          "sed 's|http://127.0.0.1:8470|%s|; s|token=TOKEN|token=%s|' >%s",
                          language, server.address.url, server.address.token, file));
    setenv("TOKEN", server.address.token, 1);
    setenv("no_proxy", "127.0.0.1", 1);
}

Test(manual, the_curl_examples_draw_and_upload)
{
    START("--data", scratch_path("data"));
    write_scene("scan.splat", 1);
    extract("sh", "example.sh");
    cr_expect(scratch_run("sh -e example.sh >/dev/null && pngcheck metal.png | grep -q 320x240"));
    fetch("/v1/scenes/uploads/default/scan.splat");
    daemon_stop(&server);
}

Test(manual, the_python_example_gets_an_array)
{
    START("--data", scratch_path("data"));
    extract("python", "example.py");
    cr_expect(scratch_run("/usr/bin/python3 example.py | grep -qx '(240, 320)'"));
    daemon_stop(&server);
}

Test(manual, the_html_example_names_an_animation)
{
    START("--data", scratch_path("data"));
    extract("html", "example.html");
    const char *source = strstr(scratch_read(scratch_path("example.html"), NULL), "/v1/render");
    cr_assert_not_null(source);
    server.address.token[0] = '\0';
    struct blob png = fetch(scratch_text("%.*s", (int)strcspn(source, "\""), source));
    cr_expect(memmem(png.data, png.size, "acTL\0\0\0\x18", 8));
    daemon_stop(&server);
}
