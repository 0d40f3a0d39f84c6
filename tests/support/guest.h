/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's hardware, seen through Linux's own interfaces and not through ours. */
#ifndef SUPPORT_GUEST_H
#define SUPPORT_GUEST_H

#include <linux/rawpmu.h>

#include "harness.h"
#include "family.h"

/* What the C library's pause() calls. */
#ifdef __aarch64__
#define PAUSE_SYSCALL	SYS_ppoll
#else
#define PAUSE_SYSCALL	SYS_pause
#endif

long read_number(const char *path);
void write_text(const char *path, const char *text);

/* Adds a seccomp filter that answers syscall @nr, in any ABI, with a SECCOMP_RET_* @action. */
void filter_syscall(int nr, uint32_t action);

/* The depth that perf's driver found, or $DEPTH in a guest without one. */
unsigned int hardware_depth(void);
bool is_amd(void);

void set_cpu1_online(bool online);
int bring_cpu1_back(void **state);	/* a cmocka teardown */

#define GUEST_CPUS		2
#define CONTROL_REGISTERS	8

/* x86 only: the registers that switch recorders and counters on. An absent one reads as all ones. */
struct control_registers {
	uint64_t value[GUEST_CPUS][CONTROL_REGISTERS];
};

void read_control_registers(struct control_registers *registers);
bool control_registers_differ(const struct control_registers *before);
void expect_control_registers(const struct control_registers *before);

/* "perf ARGUMENTS -- cat", whose events are running when start_perf() returns. */
struct perf {
	pid_t pid;
	int input;
};

struct perf start_perf(const char *arguments);
void stop_perf(struct perf perf);

/* A perf event that takes the recorder for user branches, or -1 with errno. */
int open_branch_event(uint64_t perf_filter, pid_t pid, int cpu);

#endif
