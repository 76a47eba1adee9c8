#include <criterion/criterion.h>
#include <string.h>

#include "renderer/gpu/candidates.h"

static struct candidates machine;
static struct error err;

static struct candidate *add(enum device_class class, uint32_t vendor, uint64_t pci,
                             const char *uuid)
{
    struct candidate *item = &machine.items[machine.count++];
    *item = (struct candidate){.info.is_cpu = class == DEVICE_CPU,
                               .class = class,
                               .vendor = vendor,
                               .pci_address = pci,
                               .memory = 100};
    snprintf(item->info.uuid, sizeof item->info.uuid, "%s", uuid);
    return item;
}

/* Vulkan lists the cards against their PCI order. */
static void add_server(void)
{
    add(DEVICE_CPU, 0, 0, "00000000-cpu");
    add(DEVICE_INTEGRATED, 0x8086, 1, "11111111-intel");
    add(DEVICE_DISCRETE, VENDOR_NVIDIA, 9, "ab22-second");
    add(DEVICE_DISCRETE, VENDOR_NVIDIA, 5, "ab33-first")->memory = 200;
}

static int choose(const char *device, const char *cuda_visible, const char *card_fault)
{
    return candidates_choose(&machine,
                             &(struct device_wish){device, cuda_visible, card_fault, NULL}, &err);
}

static void expect_refusal(int chosen, const char *words)
{
    cr_expect_eq(chosen, -1);
    cr_expect_eq(err.kind, ERROR_DEVICE);
    cr_expect_not_null(strstr(err.message, words), "'%s' lacks '%s'", err.message, words);
}

TestSuite(device_choice, .timeout = 10);

Test(device_choice, the_default_is_the_largest_discrete_card)
{
    add_server();
    cr_expect_eq(choose(NULL, NULL, NULL), 3);
    cr_expect_eq(choose("GPU", NULL, NULL), 3);
    cr_expect_eq(choose("cpu", NULL, NULL), 0);
}

Test(device_choice, an_index_or_uuid_names_a_device)
{
    add_server();
    cr_expect_eq(choose("1", NULL, NULL), 1);
    cr_expect_eq(choose("GPU-AB22-second", NULL, NULL), 2);
    cr_expect_eq(choose("ab22", "0", NULL), 2);
    expect_refusal(choose("ab", NULL, NULL), "several");
    expect_refusal(choose("4", NULL, NULL), "relightd devices");
}

Test(device_choice, cuda_visible_devices_counts_by_pci_address_or_gives_uuids)
{
    add_server();
    cr_expect_eq(choose(NULL, "0", NULL), 3);
    cr_expect_eq(choose(NULL, "1", NULL), 2);
    cr_expect_eq(choose("gpu", "1,0", NULL), 2);
    cr_expect_eq(choose(NULL, "GPU-ab22-second", NULL), 2);
}

Test(device_choice, a_job_that_was_given_no_card_takes_none)
{
    add(DEVICE_DISCRETE, VENDOR_NVIDIA, 5, "ab33");
    add(DEVICE_CPU, 0, 0, "cpu");
    cr_expect_eq(choose(NULL, "", NULL), 1);
    cr_expect_eq(choose(NULL, "NoDevFiles", "a fault"), 1);
    expect_refusal(choose(NULL, "3", NULL), "CUDA_VISIBLE_DEVICES=3");
    expect_refusal(choose("gpu", "", NULL), "no GPU");
}

Test(device_choice, a_card_that_cannot_be_used_is_not_passed_over)
{
    add(DEVICE_CPU, 0, 0, "cpu");
    cr_expect_eq(choose(NULL, NULL, NULL), 0);
    cr_expect_eq(choose("cpu", NULL, "the driver is missing"), 0);
    expect_refusal(choose(NULL, NULL, "the driver is missing"), "the driver is missing");
    expect_refusal(choose(NULL, NULL, "the driver is missing"), "--device cpu");
    add(DEVICE_DISCRETE, VENDOR_AMD, 1, "amd")->lacks = "Vulkan 1.2";
    expect_refusal(choose(NULL, NULL, NULL), "lacks Vulkan 1.2");
    expect_refusal(choose("1", NULL, NULL), "lacks Vulkan 1.2");
}

Test(device_choice, a_machine_with_no_driver_is_told_what_to_install)
{
    expect_refusal(choose(NULL, NULL, NULL), "mesa-vulkan-drivers");
}
