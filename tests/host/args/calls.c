// SPDX-License-Identifier: GPL-2.0
/*
 * A source gives the arguments that a program passed: by stepping, or with $MODULE
 * by the module. This program traces itself, with a scene's name as its argument.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/net.h>
#include <pthread.h>
#include <rawpmu-source.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "arguments.h"

#define SELF		"/proc/self/exe"
#define PAGE		4096
#define I386_OPENAT	295
#define I386_EXECVE	11
#define I386_SETREUID32	203
#define I386_SOCKETCALL	102
#define X32		0x40000000
#define X32_EXECVE	520
#define LOOPBACK_9	"020000097f0000010000000000000000"

static struct rawpmu_trace_config config;
static struct rawpmu_source *source;
static const struct rawpmu_record *record;
static const struct rawpmu_places *places;
static unsigned int source_flags = RAWPMU_SOURCE_NO_PLACES;
static uint64_t next_seq;

static bool uses_module(void)
{
	return getenv("MODULE");
}

static bool read_record(void)
{
	int got = rawpmu_source_read(source, &record, &places, PATIENCE_SECONDS * 500);

	require(got >= 0, "%s", rawpmu_error());
	if (got)
		assert_int_equal(record->seq, next_seq++);
	return got;
}

static void spawn(char *scene)
{
	config.size = sizeof(config);
	config.flags |= RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY;
	/* Stepping through each branch of a C library's start-up takes seconds. */
	if (!uses_module())
		config.flags |= RAWPMU_TRACE_NO_BRANCHES;
	source = uses_module() ? rawpmu_source_open_module(&config, source_flags) :
				 rawpmu_source_open_step(&config, source_flags);
	require(source, "%s", rawpmu_error());
	require(rawpmu_source_spawn(source, (char *[]){ SELF, "scene", scene, NULL }, NULL, NULL) > 0,
		"%s", rawpmu_error());
}

static void skip_to_mark(void)
{
	do
		assert_true(read_record());
	while (record->type != RAWPMU_RECORD_ENTER || record->syscall.nr != SYS_getppid);
}

static void start(char *scene)
{
	spawn(scene);
	skip_to_mark();
}

/* Late arguments must have come with the entry, where stepping has them too. */
static const char *next_arguments(void)
{
	static char text[4 * RAWPMU_MAX_ARGS_SIZE];
	const char *found;
	char *to = text;

	do {
		assert_true(read_record());
		found = describe_arguments(record);
	} while (!found || (record->type != RAWPMU_RECORD_ENTER && strchr(found, 'L')));
	for (; *found; found++) {
		if (*found != 'L')
			*to++ = *found;
	}
	*to = '\0';
	return text;
}

#define expect(text) assert_string_equal(next_arguments(), text)

static void paths(void)
{
	syscall(SYS_open, low_page("no/a", 5), O_RDONLY);
	syscall(SYS_renameat, AT_FDCWD, low_page("no/b", 5), AT_FDCWD, low_page("no/c", 5));
	syscall(SYS_link, low_page("", 1), low_page("no/\n\xff", 6));
	i386_syscall(I386_OPENAT, AT_FDCWD, low_page("no/i386", 8), O_RDONLY);
	syscall(X32 | SYS_openat, AT_FDCWD, low_page("no/x32", 7), O_RDONLY);
	/* No such syscall, although its low bits are those of open(). */
	syscall(RAWPMU_MAX_SYSCALLS + SYS_open, low_page("no/alias", 9), O_RDONLY);
	syscall(SYS_rename, low_page("no/here", 8), absent_string("no/absent"));
}

static void paths_in_every_abi(void)
{
	start("paths");
	expect("enter 0:\"no/a\"");
	expect("enter 1:\"no/b\" 3:\"no/c\"");
	expect("enter 0:\"\" 1:\"no/\n\xff\"");
	expect("enter 1:\"no/i386\"");
	expect("enter 1:\"no/x32\"");
	expect("enter 0:\"no/here\" 1:\"no/absent\"");
}

static void bad_paths(void)
{
	char *page = low_page(long_string('u', PAGE), PAGE);

	syscall(SYS_open, NULL, O_RDONLY);
	syscall(SYS_open, page + PAGE, O_RDONLY);
	syscall(SYS_open, -(1L << 31) + (1L << 24), O_RDONLY);
	syscall(SYS_open, page + PAGE - 100, O_RDONLY);
	page[PAGE - 1] = '\0';
	syscall(SYS_open, page + PAGE - 3, O_RDONLY);
	syscall(SYS_open, page, O_RDONLY);
	syscall(SYS_open, long_string('h', PAGE), O_RDONLY);
	syscall(SYS_rename, long_string('a', 1 << 20), long_string('b', 1 << 20));
}

static void bad_paths_are_marked(void)
{
	start("bad_paths");
	/* NULL, unmapped, the kernel's own text, and unterminated. */
	for (int i = 0; i < 4; i++)
		expect("enter 0:?");
	expect("enter 0:\"uu\"");
	expect("enter 0:u*4095");
	expect("enter 0:h*4095...");
	/* Of 7,168 bytes the first takes 4,112, and the second's head and NUL take 11. */
	expect("enter 0:a*4095... 1:b*3045...");
}

static void failed_execs(void)
{
	static char *many[RAWPMU_MAX_ARGC + 2];
	char *path = low_page("no/x", 5), *one = low_page("one", 4);
	char **at_the_edge = (char **)(low_page("", 1) + PAGE) - 1;
	uint32_t narrow[] = { (uintptr_t)one, (uintptr_t)one + 1, 0 };

	syscall(SYS_execve, path, (char *[]){ one, one + 3, one + PAGE, one, NULL }, NULL);
	syscall(SYS_execveat, AT_FDCWD, path, NULL, NULL, 0);
	syscall(SYS_execve, path, one + PAGE, NULL);
	*at_the_edge = one;
	syscall(SYS_execve, path, at_the_edge, NULL);
	i386_syscall(I386_EXECVE, (long)path, low_page(narrow, sizeof(narrow)), 0);
	syscall(X32 | X32_EXECVE, path, low_page(narrow, sizeof(narrow)), NULL);
	syscall(SYS_execve, path, (char *[]){ one, long_string('h', 1 << 20), one, NULL }, NULL);
	for (int i = 0; i <= RAWPMU_MAX_ARGC; i++)
		many[i] = one + 3;
	syscall(SYS_execve, path, many, NULL);
}

static void odd_argvs_are_marked(void)
{
	const char *many;

	start("failed_execs");
	expect("enter 0:\"no/x\" 1:[\"one\",\"\",?,\"one\"]");
	expect("enter 1:\"no/x\" 2:[]");
	expect("enter 0:\"no/x\" 1:?");
	expect("enter 0:\"no/x\" 1:[\"one\"]...");
	expect("enter 0:\"no/x\" 1:[\"one\",\"ne\"]");
	expect("enter 0:\"no/x\" 1:[\"one\",\"ne\"]");
	/* The path takes 16 bytes, the head 10, "one" 5, and the flags and NUL 2. */
	expect("enter 0:\"no/x\" 1:[\"one\",h*7135...]...");
	many = strchr(next_arguments(), '[');
	assert_string_equal(many + 3 * (size_t)RAWPMU_MAX_ARGC, "]...");
}

static void exec_program(void)
{
	execv(absent_string("/bin/true"), (char *[]){ absent_string("name"), "x y", NULL });
}

static void exec_script(void)
{
	execv(absent_string("./script"), (char *[]){ low_page("name", 5), absent_string("1"), "2", NULL });
}

static void exec_at(void)
{
	int folder = openat(AT_FDCWD, low_page("/bin", 5), O_PATH);
	char *const argv[] = { absent_string("name"), NULL };

	syscall(SYS_execveat, folder, absent_string("true"), absent_page(argv, sizeof(argv)), NULL, 0);
}

static void an_exec_of_absent_strings(void)
{
	source_flags = 0;
	start("exec_program");
	expect("enter 0:\"/bin/true\" 1:[\"name\",\"x y\"]");
	/* Its places are the old program's, although the source has seen the exec. */
	assert_string_equal(places->ip->symbol, "execve");
	if (uses_module())
		assert_string_equal(places->branches[0].to->symbol, "execve");
}

static void an_exec_of_a_script_shows_what_was_passed(void)
{
	int fd = creat("script", 0755);

	must(dprintf(fd, "#!/bin/true option\n"));
	close(fd);
	start("exec_script");
	expect("enter 0:\"./script\" 1:[\"name\",\"1\",\"2\"]");
}

static void an_exec_below_a_descriptor(void)
{
	start("exec_at");
	expect("enter 1:\"/bin\"");
	expect("enter 1:\"true\" 2:[\"name\"]");
}

static void the_first_exec_has_its_argv(void)
{
	spawn("paths");
	assert_true(read_record());
	assert_string_equal(describe_arguments(record),
			    "exec 0:\"" SELF "\"L 1:[\"" SELF "\",\"scene\",\"paths\"]L");
}

/* The descriptor is no socket, so nothing is sent. */
static void addresses(void)
{
	struct sockaddr_in to = { AF_INET, htons(9), { htonl(INADDR_LOOPBACK) } };
	char *low = low_page(&to, sizeof(to));
	uint32_t message[7] = { (uintptr_t)low, sizeof(to) };
	uint32_t words[] = { -1, (uintptr_t)low_page(message, sizeof(message)), 0 };

	syscall(SYS_connect, -1, low, sizeof(to));
	syscall(SYS_sendto, -1, "", 0, 0, NULL, 0);
	syscall(SYS_sendto, -1, "", 0, 0, low, 4);
	sendmsg(-1, &(struct msghdr){ low, sizeof(to) }, 0);
	i386_syscall(I386_SOCKETCALL, SYS_SENDMSG, low_page(words, sizeof(words)), 0);
	syscall(SYS_bind, -1, low, -1);
	syscall(SYS_bind, -1, low + PAGE - 2, 4);
	syscall(SYS_bind, -1, low, 1 << 30);
}

static void passed_addresses(void)
{
	const char *huge;

	start("addresses");
	expect("enter 1:" LOOPBACK_9);
	expect("enter 4:02000009");
	expect("enter 1:" LOOPBACK_9);
	expect("enter 1:" LOOPBACK_9);
	expect("enter 1:?");
	expect("enter 1:?");
	huge = strchr(next_arguments(), ':') + 1;
	assert_string_equal(huge + 2 * sizeof(struct sockaddr_storage), "...");
}

static void returned(void)
{
	struct sockaddr_un name = { AF_UNIX, "n" }, got;
	socklen_t size = sizeof(got);
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	must(syscall(SYS_bind, ends[0], absent_page(&name, sizeof(name)), 4));
	must(unlink(name.sun_path));
	must(getsockname(ends[0], (struct sockaddr *)&got, &size));
	/* What lies behind a short buffer is not the address. */
	memset(&got, 's', sizeof(got));
	size = 3;
	must(getsockname(ends[0], (struct sockaddr *)&got, &size));
	getsockname(-1, (struct sockaddr *)&got, &size);
	must(write(ends[0], "", 1));
	must(recvmsg(ends[1], &(struct msghdr){ &got, sizeof(got) }, 0));
}

static void returned_addresses(void)
{
	start("returned");
	expect("enter 1:01006e00");
	expect("enter 0:\"n\"");
	expect("exit 1:01006e00");
	expect("exit 1:01006e...");
	expect("exit 1:01006e00");
	assert_int_equal(record->syscall.nr, SYS_recvmsg);
}

static void late_arguments_bring_no_exit(void)
{
	config.flags = RAWPMU_TRACE_NO_EXIT;
	start("returned");
	expect("enter 1:01006e00");
	expect("enter 0:\"n\"");
	while (read_record())
		assert_int_not_equal(record->type, RAWPMU_RECORD_EXIT);
}

static void blocked(void)
{
	must(open(absent_string("fifo"), O_RDONLY));
}

static void a_call_that_blocks_is_not_held_back_for_ever(void)
{
	must(mkfifo("fifo", 0600));
	start("blocked");
	expect(uses_module() ? "enter 1:?P" : "enter 1:\"fifo\"");
	must(open("fifo", O_WRONLY));
	assert_true(read_record());
	assert_int_equal(record->type, RAWPMU_RECORD_EXIT);
	if (uses_module())
		assert_string_equal(describe_arguments(record), "exit 1:\"fifo\"L");
}

static void *rename_first_thread(void *first)
{
	assert_int_equal(pthread_setname_np(*(pthread_t *)first, "by another"), 0);
	getppid();
	return NULL;
}

static void identities(void)
{
	pthread_t first = pthread_self(), second;

	must(prctl(PR_SET_NAME, "fifteen letters"));
	getppid();
	assert_int_equal(pthread_create(&second, NULL, rename_first_thread, &first), 0);
	pthread_join(second, NULL);
	getppid();
	if (!getuid())
		must(setresuid(TEST_UID, TEST_UID + 1, 0));
	getppid();
	if (getuid() != geteuid())
		assert_int_equal((int)i386_syscall(I386_SETREUID32, UINT32_MAX, (void *)TEST_UID, 0), 0);
	getppid();
}

static void expect_identity(const char *comm, uid_t uid, uid_t euid)
{
	const struct rawpmu_identity *identity = rawpmu_source_identity(source);

	assert_non_null(identity);
	assert_string_equal(identity->comm, comm);
	assert_int_equal(identity->uid, uid);
	assert_int_equal(identity->euid, euid);
}

static void records_have_their_thread_s_name_and_user(void)
{
	uid_t uid = getuid();

	start("identities");
	expect_identity("exe", uid, uid);
	skip_to_mark();
	expect_identity("fifteen letters", uid, uid);
	skip_to_mark();
	assert_int_not_equal(record->tid, record->pid);
	expect_identity("fifteen letters", uid, uid);
	skip_to_mark();
	expect_identity("by another", uid, uid);
	skip_to_mark();
	expect_identity("by another", uid ?: TEST_UID, uid ?: TEST_UID + 1);
	skip_to_mark();
	while (record->type != RAWPMU_RECORD_END || record->tid != record->pid) {
		if (record->tid == record->pid)
			expect_identity("by another", uid ?: TEST_UID, uid ?: TEST_UID);
		assert_true(read_record());
	}
}

static int play(const char *name)
{
#define SCENE(function) { #function, function }
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		SCENE(paths), SCENE(bad_paths), SCENE(failed_execs), SCENE(exec_program),
		SCENE(exec_script), SCENE(exec_at), SCENE(addresses), SCENE(returned), SCENE(blocked),
		SCENE(identities),
	};

	getppid();
	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		if (!strcmp(scenes[i].name, name))
			scenes[i].run();
	}
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(paths_in_every_abi),
		isolated_test(bad_paths_are_marked),
		isolated_test(odd_argvs_are_marked),
		isolated_test(an_exec_of_absent_strings),
		isolated_test(an_exec_of_a_script_shows_what_was_passed),
		isolated_test(an_exec_below_a_descriptor),
		isolated_test(the_first_exec_has_its_argv),
		isolated_test(passed_addresses),
		isolated_test(returned_addresses),
		isolated_test(late_arguments_bring_no_exit),
		isolated_test(a_call_that_blocks_is_not_held_back_for_ever),
		isolated_test(records_have_their_thread_s_name_and_user),
	};

	return argc == 3 ? play(argv[2]) : run_cases(cases, argc, argv);
}
