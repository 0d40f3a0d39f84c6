// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "guest.h"
#include "msr-device.h"

static int open_msr_device(int cpu)
{
	char path[32];
	int fd;

	if (access("/dev/cpu/0/msr", F_OK))
		assert_int_equal(system("modprobe msr"), 0);	/* NOLINT(cert-env33-c) */
	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDWR | O_CLOEXEC);
	require(fd >= 0, "%s: %s", path, strerror(errno));
	return fd;
}

uint64_t peek_msr(int cpu, uint32_t address)
{
	int fd = open_msr_device(cpu);
	uint64_t value;

	if (pread(fd, &value, sizeof(value), address) < 0)
		value = UINT64_MAX;
	close(fd);
	return value;
}

void poke_msr(int cpu, uint32_t address, uint64_t value)
{
	int fd = open_msr_device(cpu);

	must(pwrite(fd, &value, sizeof(value), address));
	close(fd);
}
