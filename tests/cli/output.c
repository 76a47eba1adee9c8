#include "tests/cli/shell.h"

TestSuite(output, .timeout = CLI_TEST_SECONDS);

Test(output, a_failed_write_leaves_the_earlier_file_and_no_litter)
{
    succeeds("mkdir out; echo earlier >out/diff.png\n"
             "ffmpeg -v error -f lavfi -i mandelbrot=s=256x256 -frames 1 a.png");
    fails(1, "ulimit -f 1; relightd compare a.png a.png --diff out/diff.png",
          "cannot write out/diff.png");
    cr_assert_str_eq(succeeds("ls -A out; cat out/diff.png"), "diff.png\nearlier\n");
}

Test(output, a_sweep_that_is_stopped_leaves_only_whole_files)
{
    succeeds(RENDER "yaw=0..1 frames=100000 -o out/%06d.png &\n"
                    "until [ -e out/000005.png ]; do kill -0 $!; sleep 0.01; done\n"
                    "kill $!; wait $! || [ $? = 143 ]\n"
                    "shopt -s dotglob; pngcheck -q out/*; [ -z \"$(find out -name '.*')\" ]");
}

/* An array's file is begun before the scene is prepared, which takes many seconds. */
Test(output, a_signal_ends_the_preparation_for_an_array_and_leaves_nothing)
{
    succeeds("mkdir out; " RENDER "alcove mode=combined frames=5000 -o out/a.npz &\n"
             "until [ -n \"$(ls -A out)\" ]; do kill -0 $!; sleep 0.01; done\n"
             "kill $!; timeout 4 tail --pid $! -s 0.01 -f /dev/null; wait $! || [ $? = 143 ]\n"
             "[ -z \"$(ls -A out)\" ]");
}

Test(output, a_replaced_file_keeps_its_mode_and_the_link_to_it)
{
    cr_assert_str_eq(succeeds("umask 022; touch private.png; chmod 600 private.png\n"
                              "ln -s private.png link.png\n" RENDER "-o link.png; " RENDER
                              "-o new.png; cmp private.png new.png\n"
                              "stat -c '%a %F' link.png private.png new.png"),
                     "777 symbolic link\n600 regular file\n644 regular file\n");
}

Test(output, a_named_pipe_gets_every_frame_and_stays_a_pipe)
{
    succeeds("mkfifo pipe; cat pipe >piped & " RENDER "yaw=0..1 frames=3 -o pipe; wait\n"
             "test -p pipe; " RENDER "yaw=0..1 frames=3 -o - | cmp - piped");
}

Test(output, an_input_is_never_overwritten)
{
    succeeds("echo map >room.exr; echo picture >a.png");
    fails(2, RENDER "room.exr env=room.exr -o ./room.exr", "is an input");
    fails(2, "relightd compare a.png a.png --diff a.png", "is an input");
}

Test(output, an_unusable_folder_is_named)
{
    fails(1, "touch file; " RENDER "-o file/a.png", "cannot write file/a.png: Not a directory");
}

/* The reader of the pipe holds the sweep up until the bar is on the screen. */
Test(output, a_long_sweep_shows_a_bar_on_a_terminal_and_none_in_a_log)
{
    const char *screen =
        succeeds("touch screen; script -qefc '" RENDER "format=npy yaw=0..1 frames=20 -o - | "
                 "{ until grep -q /20.frames screen; do sleep 0.1; done; wc -c; }' /dev/null "
                 ">screen; cat screen");
    assert_holds(screen, "Rendering [");
    struct outcome logged = shell(
        RENDER "--device cpu format=npy yaw=0..1 frames=20 -o - | { head -c 1; sleep 1; wc -c; }");
    cr_assert_eq(logged.status, 0);
    cr_assert_str_eq(logged.err, "");
}
