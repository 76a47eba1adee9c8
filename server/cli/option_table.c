#include "server/cli/options.h"

#define FIELD(member) offsetof(struct options, member)

enum {
    SERVE = 1 << COMMAND_SERVE,
    RENDER = 1 << COMMAND_RENDER,
    INFO = 1 << COMMAND_INFO,
    COMPARE = 1 << COMMAND_COMPARE,
    EVAL = 1 << COMMAND_EVAL,
    EVERY_COMMAND = (1 << COMMAND_COUNT) - 1,
};

/* clang-format off */
const struct option_row option_table[] = {
    {.name = "output", .letter = 'o', .kind = OPTION_TEXT, .offset = FIELD(output),
     .commands = RENDER | EVAL, .argument = "FILE",
     .help = "Where to write; the extension picks the format. A name with %d or %04d numbers the "
             "frames of a sweep, {name} is that of the camera's photograph, and - is standard "
             "output. Missing folders are made."},
    {.name = "query", .kind = OPTION_TEXT, .offset = FIELD(query),
     .commands = RENDER | EVAL, .argument = "QUERY",
     .help = "Parameters as in a URL, such as relightd info prints for a PNG. Those given as "
             "name=value win."},
    {.name = "cameras", .kind = OPTION_TEXT, .offset = FIELD(cameras),
     .commands = RENDER | EVAL | INFO, .argument = "PATH",
     .help = "Cameras to use in place of the scene's own: a JSON file, a COLMAP model, or a data "
             "set's folder."},
    {.name = "part", .kind = OPTION_PART, .offset = FIELD(part),
     .commands = RENDER, .argument = "K/N",
     .help = "Cut a sweep into N parts, and write only the files of part K, counted from 0."},
    {.name = "listen", .kind = OPTION_TEXT, .offset = FIELD(server.listen),
     .commands = SERVE, .argument = "HOST:PORT|unix:PATH", .variable = "RELIGHTD_LISTEN",
     .help = "Where to listen; port 0 picks a free one. Default: " SERVER_DEFAULT_LISTEN "."},
    {.name = "device", .kind = OPTION_TEXT, .offset = FIELD(server.device),
     .commands = SERVE | RENDER | EVAL, .argument = "INDEX|UUID|gpu|cpu", .variable = "RELIGHTD_DEVICE",
     .help = "The Vulkan device, as relightd devices lists them. Default: the best GPU, or the "
             "CPU on a machine with none."},
    {.name = "gpu-memory", .kind = OPTION_SIZE, .offset = FIELD(server.gpu_memory),
     .commands = SERVE | RENDER | EVAL, .argument = "SIZE", .variable = "RELIGHTD_GPU_MEMORY",
     .help = "The most device memory to use, such as 512M or 8G. Default: a share of what is free."},
    {.name = "load-memory", .kind = OPTION_SIZE, .offset = FIELD(server.load_memory),
     .commands = SERVE | RENDER | EVAL | INFO, .argument = "SIZE", .variable = "RELIGHTD_LOAD_MEMORY",
     .help = "The most host memory that reading scenes may take. Default: half of the machine's."},
    {.name = "token-file", .kind = OPTION_TEXT, .offset = FIELD(server.token_file),
     .commands = SERVE, .argument = "FILE", .variable = "RELIGHTD_TOKEN_FILE",
     .help = "Who may connect: one \"USER TOKEN\" or \"TOKEN\" a line. Default: a generated token, "
             "kept in your state folder, once there is a PATH, --data or an address beyond "
             "loopback."},
    {.name = "no-auth", .kind = OPTION_FLAG, .offset = FIELD(server.no_auth),
     .commands = SERVE, .variable = "RELIGHTD_NO_AUTH",
     .help = "Ask for no token: whoever can connect sees every scene."},
    {.name = "data", .kind = OPTION_TEXT, .offset = FIELD(server.data),
     .commands = SERVE, .argument = "DIR", .variable = "RELIGHTD_DATA",
     .help = "Accept uploads, and keep them in this folder."},
    {.name = "max-upload", .kind = OPTION_SIZE, .offset = FIELD(server.max_upload),
     .commands = SERVE, .argument = "SIZE", .variable = "RELIGHTD_MAX_UPLOAD",
     .help = "The largest upload. Default, and the most: 16G."},
    {.name = "max-data", .kind = OPTION_SIZE, .offset = FIELD(server.max_data),
     .commands = SERVE, .argument = "SIZE", .variable = "RELIGHTD_MAX_DATA",
     .help = "The most that all uploads may take together. Default: no limit."},
    {.name = "max-user-data", .kind = OPTION_SIZE, .offset = FIELD(server.max_user_data),
     .commands = SERVE, .argument = "SIZE", .variable = "RELIGHTD_MAX_USER_DATA",
     .help = "The most that one user's uploads may take. Default: with several users, as much as "
             "is left free."},
    {.name = "cors", .kind = OPTION_TEXT, .offset = FIELD(server.cors),
     .commands = SERVE, .argument = "ORIGIN", .variable = "RELIGHTD_CORS",
     .help = "Let pages from these origins, separated by commas, read replies; * allows all."},
    {.name = "tls-cert", .kind = OPTION_TEXT, .offset = FIELD(server.tls_cert),
     .commands = SERVE, .argument = "FILE", .variable = "RELIGHTD_TLS_CERT",
     .help = "Serve HTTPS with this PEM certificate chain."},
    {.name = "tls-key", .kind = OPTION_TEXT, .offset = FIELD(server.tls_key),
     .commands = SERVE, .argument = "FILE", .variable = "RELIGHTD_TLS_KEY",
     .help = "The certificate's PEM private key."},
    {.name = "timeout", .kind = OPTION_COUNT, .offset = FIELD(server.timeout),
     .commands = SERVE, .argument = "SECONDS", .variable = "RELIGHTD_TIMEOUT",
     .help = "How long a client may stall, or a request wait for its turn. Default: 30."},
    {.name = "min-psnr", .kind = OPTION_DECIBELS, .offset = FIELD(min_psnr),
     .commands = COMPARE, .argument = "DB",
     .help = "Exit with 1 if the PSNR is lower; inf demands equal pixels."},
    {.name = "diff", .kind = OPTION_TEXT, .offset = FIELD(diff),
     .commands = COMPARE, .argument = "FILE",
     .help = "Write a PNG that shows the differences in colour over a dim copy of A."},
    {.name = "background", .kind = OPTION_TEXT, .offset = FIELD(background),
     .commands = COMPARE, .argument = "RRGGBB",
     .help = "Lay pictures that have alpha over this colour first."},
    {.name = "photos", .kind = OPTION_TEXT, .offset = FIELD(photos),
     .commands = EVAL, .argument = "DIR",
     .help = "The folder of the photographs, as PNG or JPEG, under their cameras' names."},
    {.name = "every", .kind = OPTION_COUNT, .offset = FIELD(every),
     .commands = EVAL, .argument = "N",
     .help = "Score only the first view and every Nth after it; the papers hold out every 8th."},
    {.name = "help", .letter = 'h', .kind = OPTION_FLAG, .offset = FIELD(help),
     .commands = EVERY_COMMAND, .help = "Print help and exit."},
    {.name = "version", .kind = OPTION_FLAG, .offset = FIELD(version),
     .commands = EVERY_COMMAND, .help = "Print the version and exit."},
    {0},
};
/* clang-format on */
