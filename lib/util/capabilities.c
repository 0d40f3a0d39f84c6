// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asks the kernel for the calling thread's capabilities. */
#include <linux/capability.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capabilities.h"

/* The initial one maps every id. */
static bool is_in_user_namespace(void)
{
	FILE *file = fopen("/proc/self/uid_map", "re");
	char line[64];
	bool is_initial;

	if (!file)
		return false;
	is_initial = fgets(line, sizeof(line), file) && strstr(line, " 4294967295");
	fclose(file);
	return !is_initial;
}

uint64_t own_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {};
	uint64_t effective;

	syscall(SYS_capget, &header, sets);
	effective = (uint64_t)sets[1].effective << 32 | sets[0].effective;
	return effective && !is_in_user_namespace() ? effective : 0;
}
