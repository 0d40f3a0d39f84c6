// SPDX-License-Identifier: GPL-2.0
/*
 * Each signal reaches CMD once, however it is sent and whichever command runs it.
 * Real-time signals queue, so a second copy cannot hide.
 *
 * With $STEP, on the host, it tests --step. Otherwise it tests the other commands.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/fixtures/signals/answer.h"
#include "harness.h"

#define CGROUP		"/sys/fs/cgroup/signals"
#define TESTED		(SIGRTMIN + 1)
#define MARKER		(SIGRTMIN + 2)

static const char *const other_commands[] = {
	"trace -e exit_group -o trace",
	"record -e exit_group -o trace",
	"stat -o trace",
	"stat -a -I 100 -o trace",
	"msr write 0x1a6 0x10001",
	"scan -e 0xc0 -m 0 -o trace",
};

static const char *one_command(void)
{
	return getenv("STEP") ? "trace --step -e exit_group -o trace" : "guard -o trace";
}

static pid_t rawpmu, command;
static int answers;

static struct answer next_answer(void)
{
	struct answer got;

	require(read(answers, &got, sizeof(got)) == sizeof(got), "the command has ended");
	return got;
}

static void expect_answer(int signo, int value)
{
	struct answer got = next_answer();

	require(got.signo == signo && got.value == value,
		"got signal %d with %d, expected %d with %d", got.signo, got.value, signo, value);
}

/* Signals are passed on in order, so any second copy comes before the marker. */
static void expect_no_more(void)
{
	must(kill(rawpmu, MARKER));
	expect_answer(MARKER, 0);
}

static void expect_once(int signo)
{
	expect_answer(signo, 0);
	expect_no_more();
}

/* As a shell starts a job: in a process group of its own. prepare may be NULL. */
static void start(const char *words, const char *mode, void (*prepare)(void))
{
	char *line, *program = strdup(built("tests/fixtures/signals/answer"));
	int ends[2];

	print_message("%s\n", words);
	must(asprintf(&line, "exec '%s' %s -- '%s' %s", built("bin/rawpmu"), words, program, mode));
	must(pipe2(ends, O_CLOEXEC));
	rawpmu = fork();
	must(rawpmu);
	if (!rawpmu) {
		must(setpgid(0, 0));
		if (prepare)
			prepare();
		for (int signo = 1; signo < NSIG; signo++)
			signal(signo, SIG_DFL);
		must(dup2(ends[1], ANSWERS_FD));
		must(execl("/bin/sh", "sh", "-c", line, NULL));
	}
	close(ends[1]);
	answers = ends[0];
	command = next_answer().value;
	free(line);
	free(program);
}

static void finish(int status)
{
	must(kill(rawpmu, LAST));
	expect_exit(rawpmu, status);
	close(answers);
}

/* Returns how many children rawpmu has. */
static int list_children(pid_t *children, int room)
{
	char path[64], text[128] = "", *next = text;
	int count = 0, fd;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", rawpmu, rawpmu);
	fd = open(path, O_RDONLY);
	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	while (count < room && (children[count] = (pid_t)strtol(next, &next, 10)))
		count++;
	return count;
}

/* As a supervisor does that walks the tree. It may start at either end. */
static void signal_each(int signo, bool rawpmu_first)
{
	pid_t children[8] = {};
	int count = list_children(children, ARRAY_SIZE(children));

	if (rawpmu_first)
		must(kill(rawpmu, signo));
	for (int i = 0; i < count; i++)
		must(kill(children[i], signo));
	if (!rawpmu_first)
		must(kill(rawpmu, signo));
}

/* All at once, since they must not be taken for each other. */
static void send_every_way(void)
{
	const int sent = 6;

	must(kill(-rawpmu, TESTED));
	must(kill(rawpmu, TESTED));
	signal_each(TESTED, true);
	must(kill(rawpmu, TESTED));
	signal_each(TESTED, false);
	must(kill(-rawpmu, TESTED));
	for (int i = 0; i < sent; i++)
		expect_answer(TESTED, 0);
	expect_no_more();
}

static void check_every_way(const char *words)
{
	start(words, "plain", NULL);
	send_every_way();
	must(kill(rawpmu, SIGUSR1));
	expect_answer(SIGUSR1, 0);
	signal_each(SIGTERM, true);
	expect_once(SIGTERM);
	/* scan's status tells of a signal that asked it to stop. */
	finish(strncmp(words, "scan", 4) ? 0 : 128 + SIGTERM);
}

static void every_command_and_every_way(void)
{
	check_every_way(one_command());
	for (size_t i = 0; !getenv("STEP") && i < ARRAY_SIZE(other_commands); i++)
		check_every_way(other_commands[i]);
}

static void a_command_in_its_own_group(void)
{
	start(one_command(), "own-group", NULL);
	send_every_way();
	finish(0);
}

static void send_every_signal(pid_t target)
{
	uint64_t awaited = 0;

	for (int signo = 1; signo <= SIGRTMAX; signo++) {
		/* Stepping uses SIGTRAP, glibc keeps two, and SIGCONT would cancel three. */
		if (signo == SIGKILL || signo == SIGSTOP || signo == SIGTRAP || signo == SIGSTKFLT ||
		    signo == SIGCONT || (signo > SIGSYS && signo < SIGRTMIN) || signo == MARKER ||
		    signo == LAST)
			continue;
		must(kill(target, signo));
		awaited |= 1ULL << (signo - 1);
	}
	while (awaited) {
		int signo = next_answer().signo;

		require(awaited & 1ULL << (signo - 1), "signal %d came twice", signo);
		awaited &= ~(1ULL << (signo - 1));
	}
	expect_no_more();
	must(kill(target, SIGCONT));
	expect_once(SIGCONT);
}

static void every_signal(void)
{
	start(one_command(), "plain", NULL);
	send_every_signal(rawpmu);
	send_every_signal(-rawpmu);
	finish(0);
}

static void values_keep_their_order(void)
{
	start(one_command(), "plain", NULL);
	for (int i = 1; i <= 50; i++)
		must(sigqueue(rawpmu, TESTED, (union sigval){ .sival_int = i }));
	for (int i = 1; i <= 50; i++)
		expect_answer(TESTED, i);
	expect_no_more();
	finish(0);
}

static void expect_stopped(int signo)
{
	int status;

	must(waitpid(rawpmu, &status, WUNTRACED));
	require(status == W_STOPCODE(signo), "the wait status is %#x", status);
}

static void a_stopped_group_that_rawpmu_alone_leaves(void)
{
	start(one_command(), "plain", NULL);
	expect_no_more();
	must(kill(-rawpmu, SIGSTOP));
	expect_stopped(SIGSTOP);
	must(kill(rawpmu, SIGCONT));
	expect_once(SIGCONT);
	send_every_way();
	finish(0);
}

static bool hides_its_program(pid_t pid)
{
	char path[64], byte;
	ssize_t got;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
	fd = open(path, O_RDONLY);
	got = read(fd, &byte, 1);
	close(fd);
	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return !got && readlink(path, &byte, 1) < 0 && errno == ENOENT;
}

/* Or else pidof would list them, and its signal would pass for one to all. */
static void witnesses_are_not_found_by_name_and_end_with_rawpmu(void)
{
	pid_t children[8] = {};

	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	start(one_command(), "plain", NULL);
	assert_true(list_children(children, ARRAY_SIZE(children)) >= 3);
	wait_until(hides_its_program(children[0]) && hides_its_program(children[1]));
	must(kill(rawpmu, SIGKILL));
	expect_killed(rawpmu, SIGKILL);
	must(kill(command, SIGKILL));
	for (int i = 0; i < 2; i++)
		expect_exit(children[i], 0);
}

static int keyboard, terminal;

static void take_terminal(void)
{
	must(tcsetpgrp(terminal, getpid()));
	must(dup2(terminal, STDIN_FILENO));
}

static void type(const char *keys)
{
	must(write(keyboard, keys, strlen(keys)));
}

static void check_terminal(const char *words)
{
	start(words, "terminal", take_terminal);
	type("\3");
	expect_once(SIGINT);

	/* Ctrl-Z, then bg. A read in the background stops the job again, and fg ends that. */
	type("\32");
	expect_stopped(SIGTSTP);
	wait_until(strchr("Tt", task_state(command)));
	must(tcsetpgrp(terminal, getpgrp()));
	must(kill(-rawpmu, SIGCONT));
	expect_once(SIGCONT);
	type("\n");
	expect_stopped(SIGTTIN);
	must(tcsetpgrp(terminal, rawpmu));
	must(kill(-rawpmu, SIGCONT));
	for (int i = 0, seen = 0; i < 2; i++) {
		struct answer got = next_answer();

		assert_true(got.signo == SIGCONT ? !seen++ : !got.signo && got.value == '\n');
	}
	expect_no_more();

	/* The same from a supervisor, to rawpmu alone. */
	must(kill(rawpmu, SIGTSTP));
	expect_stopped(SIGTSTP);
	assert_non_null(strchr("Tt", task_state(command)));
	must(kill(rawpmu, SIGCONT));
	expect_once(SIGCONT);
	finish(0);
}

static void play_shell(void)
{
	alarm(PATIENCE_SECONDS);
	must(setsid());
	keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	must(unlockpt(keyboard));
	terminal = open(ptsname(keyboard), O_RDWR | O_CLOEXEC);
	must(terminal);
	signal(SIGTTOU, SIG_IGN);
	check_terminal(one_command());
}

static void job_control_on_a_terminal(void)
{
	expect_exit(start_child(play_shell), 0);
}

static void join_cgroup(void)
{
	int fd = open(CGROUP "/cgroup.procs", O_WRONLY | O_CLOEXEC);

	must(write(fd, "0", 1));
}

/* As systemd does: the main process, and then the others. */
static void signal_cgroup(int signo)
{
	char line[32];
	FILE *members;

	must(kill(rawpmu, signo));
	members = fopen(CGROUP "/cgroup.procs", "re");
	assert_non_null(members);
	while (fgets(line, sizeof(line), members)) {
		pid_t pid = (pid_t)strtol(line, NULL, 10);

		if (pid != rawpmu)
			must(kill(pid, signo));
	}
	fclose(members);
}

static void every_process_of_a_cgroup(void)
{
	must(mkdir(CGROUP, 0755));
	for (int i = 0; i < 2; i++) {
		start(one_command(), i ? "plain" : "own-group", join_cgroup);
		signal_cgroup(TESTED);
		expect_once(TESTED);
		signal_cgroup(SIGTERM);
		expect_once(SIGTERM);
		finish(0);
	}
	/* This fails while any process of ours is left in it. */
	must(rmdir(CGROUP));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(every_command_and_every_way),
		isolated_test(a_command_in_its_own_group),
		isolated_test(every_signal),
		isolated_test(values_keep_their_order),
		isolated_test(a_stopped_group_that_rawpmu_alone_leaves),
		isolated_test(witnesses_are_not_found_by_name_and_end_with_rawpmu),
		isolated_test(job_control_on_a_terminal),
	};
	const struct CMUnitTest guest_cases[] = {
		isolated_test(every_process_of_a_cgroup),
	};
	int failed = run_cases(cases, argc, argv);

	if (!getenv("STEP"))
		failed |= run_cases(guest_cases, argc, argv);
	return failed;
}
