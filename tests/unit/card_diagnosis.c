#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/gpu/diagnosis.h"
#include "tests/support/scratch.h"

static void forget_environment(void)
{
    static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES",
                                        "NVIDIA_DRIVER_CAPABILITIES", "VK_DRIVER_FILES",
                                        "VK_ICD_FILENAMES"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
}

static void plug_in(const char *vendor, const char *class)
{
    scratch_write_text("sys/bus/pci/devices/0000:17:00.0/vendor", vendor);
    scratch_write_text("sys/bus/pci/devices/0000:17:00.0/class", class);
}

static void expect_diagnosis(const char *words)
{
    char text[512];
    cr_assert(diagnose_card(scratch_path("."), text, sizeof text));
    cr_expect_not_null(strstr(text, words), "'%s' lacks '%s'", text, words);
}

TestSuite(card_diagnosis, .init = forget_environment, .timeout = 10);

Test(card_diagnosis, other_hardware_is_no_card)
{
    char text[512];
    plug_in("0x10de\n", "0x060400\n");
    cr_expect_not(diagnose_card(scratch_path("."), text, sizeof text));
    plug_in("0x1a03\n", "0x030000\n");
    cr_expect_not(diagnose_card(scratch_path("."), text, sizeof text));
}

Test(card_diagnosis, each_nvidia_fault_is_named_in_turn)
{
    plug_in("0x10de\n", "0x030200\n");
    expect_diagnosis("/dev/nvidiactl is missing");
    scratch_write_text("dev/nvidiactl", "");
    expect_diagnosis("no driver file nvidia_icd.json");
    scratch_write_text("usr/share/vulkan/icd.d/nvidia_icd.json", "{}");
    expect_diagnosis("librar");
    setenv("NVIDIA_DRIVER_CAPABILITIES", "compute,utility", 1);
    expect_diagnosis("graphics capability");
    scratch_write_text("proc/driver/nvidia/capabilities/gpu0/mig/gi1/access", "");
    expect_diagnosis("MIG");
}

Test(card_diagnosis, an_amd_card_needs_its_node_and_mesa)
{
    plug_in("0x1002\n", "0x030000\n");
    expect_diagnosis("render group");
    scratch_write_text("dev/dri/renderD128", "");
    expect_diagnosis("mesa-vulkan-drivers");
}

Test(card_diagnosis, a_named_driver_file_is_told_with_its_missing_library)
{
    char text[512];
    cr_expect_not(diagnose_driver_files(text, sizeof text));
    scratch_write_text("sound.json", "{\"ICD\": {\"library_path\": \"libc.so.6\"}}");
    scratch_write_text("broken.json", "{\"ICD\": {\"library_path\": \"libabsent.so.0\"}}");
    setenv("VK_DRIVER_FILES",
           scratch_text("%s:%s", scratch_path("sound.json"), scratch_path("broken.json")), 1);
    cr_assert(diagnose_driver_files(text, sizeof text));
    cr_expect(strstr(text, "broken.json: libabsent.so.0") && !strstr(text, "sound"), "%s", text);
}
