#include "server/cli/commands.h"

#include "renderer/gpu/gpu.h"
#include "server/cli/manual.h"

#define EXAMPLES(...)                                                                              \
    (const char *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

static bool command_serve(const struct options *options, struct error *err)
{
    struct server_config config = options->server;
    config.paths = (const char *const *)options->operands;
    config.path_count = options->operand_count;
    return server_run(&config, err);
}

static bool command_devices(const struct options *options, struct error *err)
{
    (void)options;
    return gpu_list_devices(stdout, err);
}

static bool command_manual(const struct options *options, struct error *err)
{
    (void)options;
    (void)err;
    manual_print();
    return true;
}

/* clang-format off */
const struct command commands[COMMAND_COUNT] = {
    [COMMAND_SERVE] = {
        .name = "serve", .synopsis = "[serve] [OPTIONS] [PATH...]",
        .summary = "Serve scenes over HTTP (the default)",
        .description =
            "Serves the built-in scenes, and every scene and environment map under each PATH, to "
            "browsers and over HTTP. An id is a file's path from the parent of its PATH; NAME:PATH "
            "gives a PATH another name. Once it can render, it prints \"listening on URL\" on "
            "standard output. The log goes to standard error. SIGTERM or SIGINT finishes the "
            "requests in hand, then stops.",
        .examples = EXAMPLES("relightd ~/runs scan.ply",
                             "relightd --listen 127.0.0.1:0 --device cpu --no-auth tests/scenes"),
        .max_operands = SIZE_MAX, .run = command_serve,
    },
    [COMMAND_RENDER] = {
        .name = "render", .synopsis = "render [OPTIONS] [PATH...] [name=value...] -o FILE",
        .summary = "Render a frame or a sweep with no server",
        .description =
            "Renders with the parameters, and to the bytes, of GET /v1/render. With frames=N, a "
            "number or a vector may be a range A..B, and the sweep becomes an animated PNG, "
            "numbered files, or one image after another on standard output. A file appears under "
            "its name only once it is whole.",
        .examples = EXAMPLES("relightd render scan.ply azimuth=40deg shadows=true -o lit.png",
                             "relightd render garden camera=3 mode=depth -o depth.npy",
                             "relightd render scan.ply yaw=0..360deg frames=90 -o turn/%04d.png",
                             "relightd render scan.ply azimuth=0..360deg frames=240 -o - |",
                             "    ffmpeg -f image2pipe -i - -pix_fmt yuv420p light.mp4"),
        .max_operands = SIZE_MAX, .run = command_render,
    },
    [COMMAND_INFO] = {
        .name = "info", .synopsis = "info [OPTIONS] PATH",
        .summary = "Describe a scene, or print the query that made a PNG",
        .description =
            "Prints the JSON of each scene under PATH, or of a built-in scene, as GET "
            "/v1/scenes/{id} does. For a PNG that relightd made, it prints the query that "
            "reproduces it. It needs no device.",
        .examples = EXAMPLES("relightd info garden",
                             "relightd render garden --query \"$(relightd info a.png)\" -o b.png"),
        .min_operands = 1, .max_operands = 1, .run = command_info,
    },
    [COMMAND_COMPARE] = {
        .name = "compare", .synopsis = "compare [OPTIONS] A B",
        .summary = "Measure how far apart two pictures are",
        .description =
            "Prints the PSNR and the largest difference, in 8-bit levels, over red, green, blue "
            "and any alpha. Colour counts by its alpha, so what lies under a transparent pixel "
            "does not matter. Then comes the SSIM. Each picture is a PNG or a JPEG, and different "
            "sizes are a failure.",
        .examples = EXAMPLES("relightd compare stored.png new.png --min-psnr 50 --diff diff.png"),
        .min_operands = 2, .max_operands = 2, .run = command_compare,
    },
    [COMMAND_EVAL] = {
        .name = "eval", .synopsis = "eval [OPTIONS] SCENE [PATH...] --photos DIR [name=value...]",
        .summary = "Score a scene against its photographs",
        .description =
            "Renders each of the scene's cameras at the size of its photograph, and prints JSON "
            "with the PSNR and SSIM of each view and their means. A photograph with alpha is laid "
            "over the background, which is black unless background=RRGGBB is given.",
        .examples = EXAMPLES("relightd eval garden --photos data/garden/images_4 --every 8",
                             "relightd eval lego --cameras data/lego/transforms_test.json \\",
                             "    --photos data/lego background=ffffff -o 'renders/{name}.png'"),
        .min_operands = 1, .max_operands = SIZE_MAX, .run = command_eval,
    },
    [COMMAND_DEVICES] = {
        .name = "devices", .synopsis = "devices",
        .summary = "List the Vulkan devices",
        .description = "Lists the Vulkan devices with index, UUID and memory, or says why none "
                       "can be used and what to install.",
        .examples = EXAMPLES("relightd devices"),
        .run = command_devices,
    },
    [COMMAND_MANUAL] = {
        .name = "manual", .synopsis = "manual",
        .summary = "Print the manual page",
        .description = "Prints the source of the manual page.",
        .examples = EXAMPLES("relightd manual | man -l -"),
        .run = command_manual,
    },
};
/* clang-format on */
