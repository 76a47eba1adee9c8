#include "renderer/params/param_table.h"
#include "server/cli/commands.h"
#include "server/version.h"
#include "tests/cli/shell.h"

TestSuite(usage, .timeout = CLI_TEST_SECONDS);

Test(usage, each_command_has_help_that_lists_its_options_and_no_others)
{
    for (int id = 0; id < COMMAND_COUNT; id++) {
        const char *help = succeeds(scratch_text("relightd %s --help", commands[id].name));
        assert_holds(help, commands[id].synopsis);
        for (const struct option_row *option = option_table; option->name; option++) {
            const char *start = option->letter ? scratch_text("-%c, ", option->letter) : "";
            bool listed = strstr(help, scratch_text("\n  %s--%s", start, option->name));
            cr_expect_eq(listed, option_applies(option, id), "%s --%s", commands[id].name,
                         option->name);
        }
        cr_expect_str_eq(
            succeeds(scratch_text("relightd %s -h | awk 'length > 80'", commands[id].name)), "");
    }
}

Test(usage, the_manual_page_is_well_formed_and_names_everything)
{
    struct outcome page = shell("relightd manual | MANWIDTH=200 man --warnings -l -");
    cr_assert_str_eq(page.err, "");
    for (const struct option_row *option = option_table; option->name; option++) {
        assert_holds(page.out, scratch_text("--%s", option->name));
        if (option->variable)
            assert_holds(page.out, option->variable);
    }
    for (int id = 0; id < PARAM_COUNT; id++)
        assert_holds(page.out, param_table[id].name);
}

Test(usage, the_version_is_printed)
{
    assert_holds(succeeds("relightd --version"), "relightd " RELIGHTD_VERSION " (build ");
}

Test(usage, wrong_usage_exits_with_2_and_names_the_fault)
{
    fails(2, "relightd --frobnicate", "no option --frobnicate");
    fails(2, "relightd --listen", "--listen needs a value");
    fails(2, "relightd --token-file --no-auth", "--token-file needs a value");
    fails(2, "relightd --token-file=", "--token-file needs a value");
    fails(2, "relightd --device cpu --device cpu", "--device is given twice");
    fails(2, "relightd --timeout 1.5", "--timeout: \"1.5\"");
    fails(2, "relightd --tls-key key.pem", "--tls-cert");
    fails(2, "relightd render --listen :0", "--listen belongs to another command");
    fails(2, "relightd render --width 100 -o a.png", "width=VALUE");
    fails(2, "relightd compare a.png", "compare [OPTIONS] A B");
    fails(2, "relightd compare a.png b.png --min-psnr nan", "--min-psnr");
    fails(2, "relightd devices all", "usage: relightd devices");
}

Test(usage, a_misspelling_gets_a_suggestion)
{
    fails(2, "relightd --lisen 127.0.0.1:0", "did you mean --listen");
    fails(2, "relightd rendr a.ply -o a.png", "did you mean render");
    fails(2, "relightd render roughnes=0.5 -o a.png", "roughness");
}

Test(usage, every_option_of_serve_has_a_variable_named_after_it)
{
    for (const struct option_row *option = option_table; option->name; option++) {
        if (!option_applies(option, COMMAND_SERVE) || option_applies(option, COMMAND_MANUAL))
            continue;
        const char *name =
            succeeds(scratch_text("printf relightd-%s | tr a-z- A-Z_", option->name));
        cr_expect_str_eq(option->variable, name);
    }
}

Test(usage, a_variable_is_checked_and_gives_way_to_its_option)
{
    fails(2, "RELIGHTD_NO_AUTH=maybe relightd", "RELIGHTD_NO_AUTH: \"maybe\"");
    fails(2, "RELIGHTD_GPU_MEMORY=lots " RENDER "-o a.png", "RELIGHTD_GPU_MEMORY");
    succeeds("RELIGHTD_GPU_MEMORY=lots RELIGHTD_DEVICE= " RENDER "--gpu-memory 1G -o a.png");
}

static uint64_t size_of(const char *text)
{
    char *arguments[] = {"--max-data", (char *)text, NULL};
    struct options options;
    struct error err;
    return options_parse(COMMAND_SERVE, arguments, &options, &err) ? options.server.max_data : 0;
}

Test(usage, sizes_take_binary_units)
{
    cr_expect_eq(size_of("1000"), 1000);
    cr_expect_eq(size_of("2k"), 2048);
    cr_expect_eq(size_of("512MB"), 512ULL << 20);
    cr_expect_eq(size_of("1.5GiB"), 3ULL << 29);
    cr_expect_eq(size_of("2T"), 2ULL << 40);
    const char *const refused[] = {"0",    "-1G",   "G",   "nan", "inf",
                                   "1e30", "4Gb/s", "4 G", "4iB", NULL};
    for (const char *const *text = refused; *text; text++)
        cr_expect_eq(size_of(*text), 0, "%s was accepted", *text);
}

Test(usage, output_that_cannot_be_written_is_a_failure)
{
    fails(1, "relightd --version >/dev/full", "No space left");
}

Test(usage, devices_lists_a_uuid_that_render_takes)
{
    succeeds("uuid=$(relightd devices | grep -Eo '[0-9a-f-]{36}' | tail -n 1)\n" RENDER
             "--device \"$uuid\" -o a.png");
    fails(1, "VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none relightd devices", "(/none: ");
}
