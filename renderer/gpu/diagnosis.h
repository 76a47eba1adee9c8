/* Why a graphics card is in the machine, yet Vulkan shows no device for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Looks at the files under `root` ("" for this machine) and at the environment. Returns false if
 * there is no NVIDIA or AMD card; else writes the likeliest cause and its cure. */
bool diagnose_card(const char *root, char *text, size_t size);

/* Where VK_DRIVER_FILES hides the installed drivers, writes what is wrong with those that it names.
 * Returns false if it is not set. */
bool diagnose_driver_files(char *text, size_t size);
