#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(deploy, .timeout = 120);

static const char *shipped(const char *path)
{
    char *absolute = realpath(path, NULL);
    cr_assert(absolute, "%s", path);
    const char *kept = scratch_text("%s", absolute);
    free(absolute);
    return kept;
}

Test(deploy, systemd_accepts_the_unit_and_rates_it_as_confined)
{
    if (!scratch_run("command -v systemd-analyze >/dev/null"))
        cr_skip_test("systemd-analyze is absent");
    cr_assert(scratch_run("sed 's|/usr/bin/relightd|%s|' '%s' >relightd@.service", daemon_program(),
                          shipped("deploy/systemd/relightd@.service")));
    /* A setting that it does not know is only a warning. */
    cr_expect(scratch_run("systemd-analyze verify --man=no ./relightd@0.service 2>said; status=$?; "
                          "! grep relightd said && [ $status = 0 ]"));
    cr_expect(scratch_run(
        "systemd-analyze security --offline=true --threshold=25 ./relightd@0.service >/dev/null"));
}

/* Asks as another account, whose one capability is ambient, as under the unit. */
static bool describes_the_scene(const char *capability)
{
    return scratch_run("setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs "
                       "--bounding-set=-all,+%s --inh-caps=+%s --ambient-caps=+%s "
                       "./relightd info a.splat >said 2>&1",
                       capability, capability, capability);
}

Test(deploy, the_unit_s_capability_shows_another_account_s_unfinished_file)
{
    if (geteuid() != 0)
        cr_skip_test("only root can grant a capability");
    cr_assert(strstr(scratch_read("deploy/systemd/relightd@.service", NULL),
                     "\nCapabilityBoundingSet=CAP_LEASE\nAmbientCapabilities=CAP_LEASE\n"));
    int writer = open(served_splat("a.splat", 100), O_WRONLY | O_CLOEXEC);
    cr_assert(scratch_run("cp '%s' relightd && chmod -R a+rX . && touch -d '-1 hour' a.splat",
                          daemon_program()));
    cr_expect(describes_the_scene("chown"), "with any other, a long pause looks like the end");
    cr_expect_not(describes_the_scene("lease"));
    cr_expect(strstr(scratch_read(scratch_path("said"), NULL), "still being written"));
    close(writer);
    cr_expect(describes_the_scene("lease"), "%s", scratch_read(scratch_path("said"), NULL));
}

Test(deploy, the_slurm_script_names_its_tunnel_and_stops_cleanly)
{
    cr_assert(scratch_run("RELIGHTD='%s' RELIGHTD_DEVICE=cpu SLURM_SUBMIT_HOST=login '%s' >job.log "
                          "2>&1 & job=$!\n"
                          "until grep -q ssh job.log; do kill -0 $job || exit 1; sleep 0.05; done\n"
                          "address=$(sed -n 's/.*-L 8470:\\([^ ]*\\) -J login .*/\\1/p' job.log)\n"
                          "curl -sf --noproxy '*' \"http://$address/readyz\" >/dev/null; ready=$?\n"
                          "kill $job && wait $job && [ $ready = 0 ]",
                          daemon_program(), shipped("deploy/slurm/relightd.sh")),
              "%s", scratch_read(scratch_path("job.log"), NULL));
}
