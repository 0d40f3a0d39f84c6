// SPDX-License-Identifier: GPL-2.0
/* The classes of -e against strace, which watches this program make every syscall. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <rawpmu-syscalls.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "harness.h"

#define NR_CALLS	548
#define X32_BIT		0x40000000
#define MARK		0x5ca1ab1e
#define I386_SOCKETCALL	102
#define I386_IPC	117

static const char *self;

/* seccomp does not stop these two. */
static bool is_uprobe_call(enum rawpmu_abi abi, int index)
{
	return abi == RAWPMU_ABI_X86_64 && (index == 335 || index == 336);
}

/* None takes effect: a filter fails each call that has the mark, after strace has seen it. */
static int make_every_call(enum rawpmu_abi abi)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, MARK, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EDOM),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ ARRAY_SIZE(filter), filter }))
		return 1;
	for (int index = 0; index < NR_CALLS; index++) {
		long nr = abi == RAWPMU_ABI_X32 ? index | X32_BIT : index;

		if (abi == RAWPMU_ABI_I386)
			__asm__ __volatile__("int $0x80" : "+a"(nr) : "b"(0), "c"(MARK)
					     : "r8", "r9", "r10", "r11");
		else if (!is_uprobe_call(abi, index))
			syscall(nr, 0, MARK);
	}
	return 0;
}

/* strace shows a call that it has no name for whatever the list is, so that proves nothing. */
static void ask_strace(const char *list, enum rawpmu_abi abi, bool *shown, bool *unnamed)
{
	char command[1024], line[512];
	FILE *trace;

	snprintf(command, sizeof(command), "strace -qq -n -e raw=all -e 'trace=%s' '%s' call %d 2>&1",
		 list, self, abi);
	/* NOLINTNEXTLINE(cert-env33-c): the command is our own */
	trace = popen(command, "r");
	while (fgets(line, sizeof(line), trace)) {
		long index = strtol(line + 1, NULL, 10) & ~X32_BIT;

		if (!strstr(line, " EDOM "))
			continue;
		assert_in_range(index, 0, NR_CALLS - 1);
		shown[index] = true;
		unnamed[index] = strstr(line, "] syscall_");
	}
	assert_int_equal(pclose(trace), 0);
}

static void expect_as_strace(const char *list, enum rawpmu_abi abi)
{
	bool shown[NR_CALLS] = {}, unnamed[NR_CALLS] = {};
	struct rawpmu_trace_config config = {};
	int compared = 0;

	ask_strace(list, abi, shown, unnamed);
	must(rawpmu_choose_syscall_list(&config, list));
	for (int index = 0; index < NR_CALLS; index++) {
		const char *name = rawpmu_syscall_name(abi, index);

		/* strace chooses socketcall and ipc by the call within them. */
		if (unnamed[index] || !strncmp(name, "syscall_", 8) || is_uprobe_call(abi, index) ||
		    (abi == RAWPMU_ABI_I386 && (index == I386_SOCKETCALL || index == I386_IPC)))
			continue;
		if (rawpmu_syscall_is_chosen(&config, &(struct rawpmu_syscall){ index, abi }) != shown[index])
			fail_msg("strace -e '%s' %s %s's %s", list, shown[index] ? "shows" : "hides",
				 rawpmu_abi_name(abi), name);
		compared++;
	}
	assert_true(compared > 300);
}

static void lists_mean_what_they_do_to_strace(void **state)
{
	static const char *const lists[] = {
		"%file", "%desc", "%network", "%process", "%signal", "%ipc", "%memory", "%creds",
		"%clock", "%pure", "%stat", "%lstat", "%fstat", "%%stat", "%statfs", "%fstatfs",
		"%%statfs", "file,process,%net,signal", "desc,network,ipc,memory", "!%file,%memory,read",
		"none",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (enum rawpmu_abi abi = 0; abi <= RAWPMU_ABI_X32; abi++)
			expect_as_strace(lists[i], abi);
	}
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(lists_mean_what_they_do_to_strace),
	};

	if (argc == 3 && !strcmp(argv[1], "call"))
		return make_every_call(strtoul(argv[2], NULL, 10));
	self = argv[0];
	return run_cases(cases, argc, argv);
}
