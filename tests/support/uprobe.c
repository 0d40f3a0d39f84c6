// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "guest.h"
#include "uprobe.h"

/* The linker's name for where offset 0 of the file is mapped. */
extern const char program_start[] __asm__("__executable_start");

int open_uprobe(const void *address, bool on_return)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = read_number("/sys/bus/event_source/devices/uprobe/type"),
		.config = on_return,
		.uprobe_path = (uintptr_t)"/proc/self/exe",
		.probe_offset = (const char *)address - program_start,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	must(fd);
	return fd;
}
