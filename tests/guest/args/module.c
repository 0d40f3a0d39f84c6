// SPDX-License-Identifier: GPL-2.0
/* What only the module has to get right in capturing arguments. host/args/calls.c has the rest. */
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "arguments.h"
#include "tracing.h"

#define PAGE		4096
#define NR_CALLS	100

static struct tracer tracer;

static pid_t start(void (*body)(void), uint32_t flags)
{
	tracer.config.flags |= RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY | flags;
	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_X86_64, SYS_rename));
	start_tracer(&tracer);
	return start_traced_child(&tracer, body, 0);
}

static const char *next_arguments(int type)
{
	return describe_arguments(expect_record(&tracer, type)) ?: "none";
}

#define expect(type, text) assert_string_equal(next_arguments(RAWPMU_RECORD_##type), text)

static void rename_absent(void)
{
	syscall(SYS_rename, low_page("no/a", 5), absent_string("no/b"));
	syscall(SYS_rename, low_page("no/c", 5), low_page("no/d", 5));
}

static void an_absent_page_is_read_at_the_exit(void)
{
	start(rename_absent, 0);
	expect(ENTER, "enter 0:\"no/a\" 1:?P");
	expect(EXIT, "exit 1:\"no/b\"L");
	expect(ENTER, "enter 0:\"no/c\" 1:\"no/d\"");
	expect(EXIT, "none");
}

static void only_that_exit_is_made_if_none_is_wanted(void)
{
	start(rename_absent, RAWPMU_TRACE_NO_EXIT);
	expect(ENTER, "enter 0:\"no/a\" 1:?P");
	expect(EXIT, "exit 1:\"no/b\"L");
	expect(ENTER, "enter 0:\"no/c\" 1:\"no/d\"");
	expect_record(&tracer, RAWPMU_RECORD_END);
}

static void nothing_is_captured_unless_asked_for(void)
{
	const struct rawpmu_record *record;

	start_tracer(&tracer);
	start_traced_child(&tracer, rename_absent, 0);
	while ((record = next_record(&tracer)))
		assert_false(record->flags & RAWPMU_FLAG_PAYLOAD);
	assert_true(tracer.next_seq > 4);
}

static void rename_denied(void)
{
	filter_syscall(SYS_rename, SECCOMP_RET_ERRNO | EPERM);
	syscall(SYS_rename, low_page("no/a", 5), low_page("no/b", 5));
}

static void a_call_that_seccomp_denies_has_them_in_its_exit(void)
{
	start(rename_denied, 0);
	expect(EXIT, "exit 0:\"no/a\"L 1:\"no/b\"L");
}

static void an_exit_can_repeat_its_entry_s_history(void)
{
	const struct rawpmu_record *record;

	start(rename_absent, RAWPMU_TRACE_REPEATS);
	assert_int_not_equal(expect_record(&tracer, RAWPMU_RECORD_ENTER)->nr_branches, 0);
	/* This one has a payload. */
	assert_int_not_equal(expect_record(&tracer, RAWPMU_RECORD_EXIT)->nr_branches, 0);
	assert_false(expect_record(&tracer, RAWPMU_RECORD_ENTER)->flags & RAWPMU_FLAG_REPEATS);
	record = expect_record(&tracer, RAWPMU_RECORD_EXIT);
	assert_true(record->flags & RAWPMU_FLAG_REPEATS);
	assert_int_equal(record->size, sizeof(*record));
	assert_int_equal(record->syscall.ret, -ENOENT);
}

static void hide_and_show(void)
{
	char *secret = low_page("no/secret", 10);

	must(prctl(PR_SET_DUMPABLE, 0));
	syscall(SYS_rename, secret, absent_string("no/late secret"));
	must(prctl(PR_SET_DUMPABLE, 1));
	syscall(SYS_rename, secret + 8, secret + 8);
}

/* The child attaches itself, as only that needs no capability. */
static void start_hiding(uint64_t caps)
{
	tracer.config.flags = RAWPMU_TRACE_ARGS;
	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_X86_64, SYS_rename));
	start_tracer(&tracer);
	if (fork())
		return;
	set_effective_caps(caps);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	hide_and_show();
	_exit(0);
}

static void a_process_that_is_not_dumpable_shows_nothing(void)
{
	start_hiding(0);
	expect(ENTER, "enter 0:? 1:?");
	expect(EXIT, "none");
	expect(ENTER, "enter 0:\"t\" 1:\"t\"");
}

static void except_to_cap_sys_ptrace(void)
{
	start_hiding(CAP(SYS_PTRACE));
	expect(ENTER, "enter 0:\"no/secret\" 1:?P");
	expect(EXIT, "exit 1:\"no/late secret\"L");
}

static void a_secure_exec_shows_nothing_of_the_new_program(void)
{
	char *const argv[] = { absent_string("secret"), NULL };

	tracer.config.flags = RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY;
	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_X86_64, SYS_execve));
	start_tracer(&tracer);
	if (!fork()) {
		/* An exec is secure if the real and the effective user differ. */
		must(seteuid(TEST_UID));
		must(prctl(PR_SET_DUMPABLE, 1));
		succeeds(rawpmu_attach(tracer.pmu, 0, 0));
		execv(low_page("/bin/true", 10), argv);
	}
	expect(ENTER, "enter 0:\"/bin/true\" 1:[?]P");
	assert_false(expect_record(&tracer, RAWPMU_RECORD_END)->flags & RAWPMU_FLAG_PAYLOAD);
	assert_null(next_record(&tracer));
}

static size_t length_of_call(int call)
{
	return 100 + (size_t)call * 39;
}

/* Both the entry and the exit have a long path. */
static void rename_long(void)
{
	for (int i = 0; i < NR_CALLS; i++) {
		char *first = long_string('a', length_of_call(i));
		char *second = absent_page(long_string('b', length_of_call(i)), length_of_call(i) + 1);

		syscall(SYS_rename, first, second);
	}
}

static void rename_long_in_a_child(void)
{
	expect_exit(start_child(rename_long), 0);
}

static void long_arguments_survive_a_full_ring(void)
{
	pid_t child;
	char text[64];

	tracer.config.ring_size = 32 << 10;
	start(rename_long_in_a_child, 0);
	child = (pid_t)expect_record(&tracer, RAWPMU_RECORD_FORK)->fork.child;
	for (int i = 0; i < NR_CALLS; i++) {
		if (i % 20 == 0 && i < NR_CALLS - 20)
			wait_until(task_state(child) != 'R');
		snprintf(text, sizeof(text), "enter 0:a*%zu 1:?P", length_of_call(i));
		expect(ENTER, text);
		snprintf(text, sizeof(text), "exit 1:b*%zuL", length_of_call(i));
		expect(EXIT, text);
	}
}

static void fill_the_ring_and_exec(void)
{
	char *const argv[] = { absent_page(long_string('x', 3000), 3001), NULL };

	/* These leave less room than the argv needs. */
	for (int i = 0; i < 4; i++)
		syscall(SYS_rename, long_string('a', 3300), NULL);
	execv(low_page("/bin/true", 10), argv);
}

static void so_does_a_late_argv(void)
{
	char exe[32], path[PATH_MAX];
	pid_t child;

	tracer.config.ring_size = 16 << 10;
	tracer.config.depth = 1;
	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_X86_64, SYS_execve));
	child = start(fill_the_ring_and_exec, 0);
	snprintf(exe, sizeof(exe), "/proc/%d/exe", child);
	wait_until(realpath(exe, path) && !strcmp(basename(path), "true") && is_asleep(child));
	assert_string_equal(describe_arguments(skip_to_record(&tracer, RAWPMU_RECORD_EXEC)),
			    "exec 1:[x*3000]L");
}

static void rename_huge(void)
{
	syscall(SYS_rename, long_string('a', PAGE), long_string('b', PAGE));
}

static void the_smallest_ring_takes_a_quarter(void)
{
	tracer.config.ring_size = RAWPMU_MIN_RING_SIZE;
	start(rename_huge, 0);
	/* 1,024 bytes, of which the second has 128. Each has a head of 10 and a NUL. */
	expect(ENTER, "enter 0:a*885... 1:b*117...");
}

static char *changing;

static void *change(void *unused)
{
	for (unsigned int round = 0;; round++) {
		memset(changing, 'a' + (int)(round % 2), PAGE);
		changing[round * 67 % PAGE] = '\0';
		if (round % 4 == 0)
			must(mprotect(changing, PAGE, PROT_NONE));
		must(mprotect(changing, PAGE, PROT_READ | PROT_WRITE));
		if (round % 8 == 0)
			must(madvise(changing, PAGE, MADV_DONTNEED));
	}
	return NULL;
}

static void rename_changing(void)
{
	pthread_t thread;

	changing = low_page("", 1);
	assert_int_equal(pthread_create(&thread, NULL, change, NULL), 0);
	for (int i = 0; i < 10 * NR_CALLS; i++)
		syscall(SYS_rename, changing + 1, changing + PAGE / 2);
}

static void memory_that_changes_gives_whole_strings(void)
{
	const struct rawpmu_record *record;
	struct rawpmu_arg path;
	int entries = 0;

	start(rename_changing, 0);
	while ((record = next_record(&tracer))) {
		if (!describe_arguments(record))
			continue;
		entries += record->type == RAWPMU_RECORD_ENTER;
		if (rawpmu_record_arg(record, RAWPMU_PAYLOAD_PATH, &path) && path.data)
			assert_int_equal(strspn(path.data, "ab"), path.size - 1);
	}
	assert_int_equal(entries, 10 * NR_CALLS);
}

static void rename_and_be_renamed(void)
{
	for (int i = 0; i < NR_CALLS; i++) {
		if (i == NR_CALLS / 2)
			must(prctl(PR_SET_NAME, "renamed"));
		syscall(SYS_rename, NULL, NULL);
	}
	must(raise(SIGSTOP));
	syscall(SYS_rename, NULL, NULL);
}

static void a_dropped_identity_is_sent_again(void)
{
	const struct rawpmu_record *record;
	pid_t child;

	tracer.config.ring_size = RAWPMU_MIN_RING_SIZE;
	child = start(rename_and_be_renamed, RAWPMU_TRACE_DROP);
	wait_until(task_state(child) == 'T');
	skip_to_record(&tracer, RAWPMU_RECORD_LOST);
	must(kill(child, SIGCONT));
	record = skip_to_record(&tracer, RAWPMU_RECORD_ENTER);
	assert_non_null(rawpmu_record_identity(record));
	assert_string_equal(rawpmu_record_identity(record)->comm, "renamed");
}

static struct control_registers idle;

static void check_registers(void)
{
	expect_control_registers(&idle);
	rename_absent();
}

static void without_branches_the_recorder_stays_off(void)
{
	const struct rawpmu_record *record;

	read_control_registers(&idle);
	start(check_registers, RAWPMU_TRACE_NO_BRANCHES);
	assert_int_equal(tracer.config.depth, 0);
	do {
		record = next_record(&tracer);
		assert_int_equal(record->nr_branches, 0);
		assert_int_equal(record->flags & ~RAWPMU_FLAG_PAYLOAD, 0);
	} while (record->type != RAWPMU_RECORD_END);
	expect_end(record, (pid_t)record->pid, RAWPMU_END_EXIT, 0);
	assert_int_equal(tracer.next_seq, 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(an_absent_page_is_read_at_the_exit),
		isolated_test(only_that_exit_is_made_if_none_is_wanted),
		isolated_test(nothing_is_captured_unless_asked_for),
		isolated_test(a_call_that_seccomp_denies_has_them_in_its_exit),
		isolated_test(an_exit_can_repeat_its_entry_s_history),
		isolated_test(a_process_that_is_not_dumpable_shows_nothing),
		isolated_test(except_to_cap_sys_ptrace),
		isolated_test(a_secure_exec_shows_nothing_of_the_new_program),
		isolated_test(long_arguments_survive_a_full_ring),
		isolated_test(so_does_a_late_argv),
		isolated_test(the_smallest_ring_takes_a_quarter),
		isolated_test(memory_that_changes_gives_whole_strings),
		isolated_test(a_dropped_identity_is_sent_again),
		isolated_test(without_branches_the_recorder_stays_off),
	};

	return run_cases(cases, argc, argv);
}
