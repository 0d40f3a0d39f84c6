// SPDX-License-Identifier: GPL-2.0
/* What x86-cpuid.c gives, on a CPU that has no such instruction. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/core-types.h"
#include "common/x86-cpuid.h"
#include "platform.h"

#define DEVICE_TREE	"/proc/device-tree/"

bool has_cpuid_leaf(unsigned int number)
{
	return false;
}

struct cpuid_leaf read_cpuid(unsigned int number)
{
	return (struct cpuid_leaf){};
}

static bool property_has(const char *path, const char *part)
{
	FILE *file = fopen(path, "re");
	char text[128];
	bool has = file && fgets(text, sizeof(text), file) && strstr(text, part);

	if (file)
		fclose(file);
	return has;
}

/* QEMU's boards are the same under KVM, where the firmware tells a guest of the hypervisor. */
const char *hypervisor_signature(void)
{
	if (property_has(DEVICE_TREE "model", "emulated by qemu"))
		return access(DEVICE_TREE "hypervisor", F_OK) ? TCG_SIGNATURE : "KVM";
	if (is_partition())
		return "PowerVM";
	/* Only an emulated CPU has a model's name there. */
	if (property_has(DEVICE_TREE "compatible", "linux,dummy-virt"))
		return property_has(DEVICE_TREE "cpus/cpu@0/compatible", "arm,arm-v8") ?
		       "QEMU" : TCG_SIGNATURE;
	return NULL;
}

/* Only Intel's hybrids have types of core that events can name. */
bool cpu_is_hybrid(void)
{
	return false;
}

unsigned int core_type_of(int cpu, __u32 *first_atom)
{
	return 0;
}
