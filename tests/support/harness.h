/* SPDX-License-Identifier: GPL-2.0 */
/* cmocka cases that fork, drop privileges and wait for other processes. */
#ifndef SUPPORT_HARNESS_H
#define SUPPORT_HARNESS_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#include "macros.h"

/* Only a hang takes this long, even on an overloaded host. */
#define PATIENCE_SECONDS 150

/*
 * A case, void f(void), that runs in a process group of its own. Assertions
 * work in all its descendants, and none of them outlives it.
 */
#define isolated_test(f) { #f, run_isolated, NULL, NULL, (void *)(f) }
/* cmocka leaves out a case that has no name. */
#define isolated_test_if(condition, f) { (condition) ? #f : NULL, run_isolated, NULL, NULL, (void *)(f) }
#define isolated_test_teardown(f, teardown) { #f, run_isolated, NULL, teardown, (void *)(f) }
void run_isolated(void **state);

/* Runs the cases; a first argument, or else $CASES, is a pattern that chooses among them. */
#define run_cases(cases, argc, argv) \
	(choose_cases(argc, argv), !!cmocka_run_group_tests_name((argv)[0], cases, NULL, NULL))
void choose_cases(int argc, char **argv);

/* Ends an isolated case. tests/plan must expect the reason, so cmocka's skip() is of no use. */
_Noreturn void skip_because(const char *reason);
#undef skip

_Noreturn void fail_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

#define require(condition, ...) \
	((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))

/* For calls that return a negative number and set errno. */
#define must(call) require((call) >= 0, "%s: %s", #call, strerror(errno))

#define wait_until(condition) \
	do { \
		for (time_t began = time(NULL); !(condition);) { \
			require(time(NULL) - began < PATIENCE_SECONDS - 20, "never true: %s", \
				#condition); \
			usleep(10000); \
		} \
	} while (0)

/* A path under the build directory. Valid until the next call. */
char *built(const char *format, ...) PRINTF_LIKE(1, 2);

/* Zeroed memory that children share. */
void *shared_memory(size_t size);

/* The child exits with 0 when @body returns. */
pid_t start_child(void (*body)(void));
void expect_exit(pid_t pid, int code);
void expect_killed(pid_t pid, int signo);

/* The letter of /proc/TID/stat. */
char task_state(pid_t tid);
bool is_asleep(pid_t tid);
bool is_in_syscall(pid_t tid, long nr);

void pin_to_cpu(int cpu);

#define TEST_UID	4242
#define CAP(name)	(1ULL << CAP_##name)

/* Becomes user and group TEST_UID, with @caps effective and permitted. */
void become_user(uint64_t caps);
void set_effective_caps(uint64_t caps);

#endif
