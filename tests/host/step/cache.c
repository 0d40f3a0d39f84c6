// SPDX-License-Identifier: GPL-2.0
/* The code cache: its limit, its end, and the syscalls that make no stop. */
#include <fcntl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "rawpmu-args.h"
#include "stepping.h"

#define MIB		(1L << 20)
#define CALLS		20000
#define JUMPS		(MIB / 2)

static struct {
	atomic_long rounds;
	atomic_bool finish;
} *shared;
static int channel[2];

/* The first line of a file in /proc/PID that has @text, or NULL. */
static const char *find_line(pid_t pid, const char *name, const char *text)
{
	static char line[512];
	bool is_found = false;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/%s", pid, name);
	file = fopen(line, "r");
	assert_non_null(file);
	while (!is_found && fgets(line, sizeof(line), file))
		is_found = strstr(line, text);
	fclose(file);
	return is_found ? line : NULL;
}

static long status_number(pid_t pid, const char *key)
{
	return strtol(find_line(pid, "status", key) + strlen(key), NULL, 10);
}

static bool has_cache(pid_t pid)
{
	return find_line(pid, "maps", "rawpmu-step");
}

static void *spin(void *unused)
{
	while (!shared->finish)
		shared->rounds++;
	return unused;
}

static void *sleep_in_read(void *unused)
{
	char byte;

	assert_int_equal(read(channel[0], &byte, 1), 1);
	return unused;
}

static void with_company(void (*body)(void))
{
	pthread_t spinner, sleeper;

	assert_int_equal(pthread_create(&spinner, NULL, spin, NULL), 0);
	assert_int_equal(pthread_create(&sleeper, NULL, sleep_in_read, NULL), 0);
	body();
	shared->finish = true;
	must(write(channel[1], "", 1));
	pthread_join(spinner, NULL);
	pthread_join(sleeper, NULL);
}

/* The copies of these jumps would take about as much as the limit, twice over. */
static void run_much_code(void)
{
	static const uint8_t jump[] = { 0xeb, 0 }, ending[] = { 0xb8, SYS_mark, 0, 0, 0, 0x0f, 0x05, 0xc3 };
	uint8_t *code = mmap(NULL, 2 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *end = code;

	for (long i = 0; i < JUMPS; i++)
		end = mempcpy(end, jump, sizeof(jump));
	memcpy(end, ending, sizeof(ending));
	must(mprotect(code, 2 * MIB, PROT_READ | PROT_EXEC));
	for (int i = 0; i < 2; i++)
		((void (*)(void))code)();
	assert_true(status_number((pid_t)status_number(getpid(), "TracerPid:"), "VmHWM:") < 64 * MIB / 1024);
}

static void run_much_code_in_company(void)
{
	with_company(run_much_code);
}

static void a_full_cache_is_flushed(void)
{
	const struct rawpmu_record *record;
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	must(pipe(channel));
	choose_marks();
	pid = start_stepped_child(run_much_code_in_company);
	for (int i = 0; i < 2; i++) {
		record = skip_to_stepped(RAWPMU_RECORD_ENTER);
		assert_int_equal(record->nr_branches, RAWPMU_MAX_DEPTH);
		for (uint64_t age = 0; age < RAWPMU_MAX_DEPTH; age++) {
			assert_int_equal(rawpmu_branches(record)[age].to, record->ip - 7 - 2 * age);
			assert_int_equal(rawpmu_branches(record)[age].from, record->ip - 9 - 2 * age);
		}
	}
	assert_int_equal(finish_stepping(pid), 0);
}

static void keep_calling(void)
{
	while (!shared->finish)
		assert_int_equal(hop_syscall(SYS_getpid, 0, 0, 0), getpid());
}

static void keep_calling_in_company(void)
{
	with_company(keep_calling);
}

static void detaching_takes_the_cache_away(void)
{
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	must(pipe(channel));
	choose_marks();
	pid = start_attachable_child(keep_calling_in_company);
	for (int i = 0; i < 30; i++) {
		open_stepper();
		succeeds(rawpmu_step_attach(stepper, pid));
		wait_until(has_cache(pid));
		usleep(i * 500);
		succeeds(rawpmu_step_detach(stepper));
		while (next_stepped())
			;
		assert_false(has_cache(pid));
	}
	shared->finish = true;
	expect_exit(pid, 0);
}

/* Every ptrace stop is a voluntary switch. */
static void call_often(void)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	for (long i = 0; i < CALLS; i++)
		hop_syscall(SYS_lseek, -1, i, 0);
	getrusage(RUSAGE_THREAD, &after);
	assert_true(after.ru_nvcsw - before.ru_nvcsw < CALLS / 10);
}

static uint64_t now_ns(void)
{
	struct timespec now;

	must(clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void most_syscalls_make_no_stop(void)
{
	uint64_t latest_ns = now_ns();
	pid_t pid;

	succeeds(rawpmu_choose_syscall(&stepper_config, RAWPMU_ABI_X86_64, SYS_lseek));
	pid = start_stepped_child(call_often);
	for (long i = 0; i < 2L * CALLS; i++) {
		const struct rawpmu_record *record = expect_stepped(i % 2 ? RAWPMU_RECORD_EXIT : RAWPMU_RECORD_ENTER);

		assert_int_equal(record->syscall.args[1], i / 2);
		assert_int_equal(record->syscall.ret, i % 2 ? -EBADF : 0);
		assert_int_equal(record->ip, (uintptr_t)after_hop_syscall);
		assert_int_equal(record->fresh, i % 2 ? 0 : RAWPMU_MAX_DEPTH);
		expect_stepped_hops(record, 0, hop_syscall_at);
		assert_in_range(record->time_ns, latest_ns, now_ns());
		latest_ns = record->time_ns;
	}
	assert_int_equal(finish_stepping(pid), 0);
}

#define SHORT_PATH	"/nonexistent"
static char long_path[2000];

/* The buffer changes long before the tracer reads the record. */
static void use_paths(void)
{
	char path[] = SHORT_PATH;
	struct sigaction action;
	sigset_t all;

	assert_int_equal(hop_syscall(SYS_access, (long)path, F_OK, 0), -ENOENT);
	explicit_bzero(path, sizeof(path));
	assert_int_equal(hop_syscall(SYS_access, (long)long_path, F_OK, 0), -ENAMETOOLONG);
	assert_int_equal(hop_syscall(SYS_access, 8, F_OK, 0), -EFAULT);

	signal(SIGSEGV, _exit);
	sigfillset(&all);
	must(sigprocmask(SIG_BLOCK, &all, NULL));
	assert_int_equal(hop_syscall(SYS_access, 8, F_OK, 0), -EFAULT);
	must(sigaction(SIGSEGV, NULL, &action));
	assert_ptr_equal(action.sa_handler, _exit);
}

static void paths_are_those_at_the_call(void)
{
	const char *const paths[] = { SHORT_PATH, long_path, NULL, NULL };
	pid_t pid;

	memset(long_path, 'x', sizeof(long_path) - 1);
	stepper_config.flags = RAWPMU_TRACE_ARGS | RAWPMU_TRACE_NO_EXIT;
	succeeds(rawpmu_choose_syscall(&stepper_config, RAWPMU_ABI_X86_64, SYS_access));
	pid = start_stepped_child(use_paths);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct rawpmu_arg path = {};

		assert_true(rawpmu_record_arg(expect_stepped(RAWPMU_RECORD_ENTER), RAWPMU_PAYLOAD_PATH, &path));
		assert_int_equal(path.flags, paths[i] ? 0 : RAWPMU_ARG_UNREAD);
		assert_string_equal(path.data ?: "", paths[i] ?: "");
	}
	assert_int_equal(finish_stepping(pid), 0);
}

static void mark_after_hops(void)
{
	hop_syscall(SYS_mark, 0, 0, 0);
}

static void mark_behind_a_filter(void)
{
	must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	filter_syscall(SYS_memfd_create, SECCOMP_RET_KILL_PROCESS);
	expect_exit(start_child(mark_after_hops), 0);
}

/* With CAP_SYS_ADMIN the child gets a cache, and without it the child is stepped. */
static void a_filter_sees_nothing_of_the_cache(void)
{
	choose_marks();
	for (int round = 0; round < 2; round++) {
		pid_t pid = start_stepped_child(mark_behind_a_filter);

		expect_stepped_hops(skip_to_stepped(RAWPMU_RECORD_ENTER), 0, hop_syscall_at);
		assert_int_equal(finish_stepping(pid), 0);
		if (!geteuid())
			become_user(0);
		must(prctl(PR_SET_DUMPABLE, 1));
	}
}

/* The result is ERESTARTSYS, and yet the kernel restarts nothing. */
static void seek_to_a_restart_error(void)
{
	int fd = open("/proc/self/mem", O_RDONLY);

	/* So that the next calls are stops. */
	close(open("/proc/self/status", O_RDONLY));
	assert_int_equal(hop_syscall(SYS_lseek, fd, -512, SEEK_SET), -512);
	syscall(SYS_mark);
}

static void a_result_that_looks_like_a_restart_hides_no_call(void)
{
	pid_t pid;

	choose_marks();
	pid = start_stepped_child(seek_to_a_restart_error);
	assert_int_equal(expect_stepped(RAWPMU_RECORD_ENTER)->syscall.nr, SYS_mark);
	finish_stepping(pid);
}

/* A frame's ids follow its first 80 bytes. */
static void scribble(void)
{
	uintptr_t frames = strtoul(find_line(getpid(), "maps", " rw-s "), NULL, 16);

	for (int i = 0; i < 100; i++) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it comes from /proc */
		memset((char *)frames + 80, i, 32 << 10);
		getpgid(0);
	}
}

static void a_program_that_overwrites_its_frames_harms_only_itself(void)
{
	start_stepped_child(scribble);
	while (next_stepped())
		;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_full_cache_is_flushed),
		isolated_test(detaching_takes_the_cache_away),
		isolated_test(most_syscalls_make_no_stop),
		isolated_test(paths_are_those_at_the_call),
		isolated_test(a_filter_sees_nothing_of_the_cache),
		isolated_test(a_result_that_looks_like_a_restart_hides_no_call),
		isolated_test(a_program_that_overwrites_its_frames_harms_only_itself),
	};

	return run_cases(cases, argc, argv);
}
