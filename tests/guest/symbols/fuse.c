// SPDX-License-Identifier: GPL-2.0
/* A traced FUSE server serves a traced program, as in an AppImage. The reader needs it too. */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fuse.h>
#include <rawpmu-symbols.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "tracing.h"

#define MOUNT		"/mnt"
#define PROGRAM		MOUNT "/program"
#define PROGRAM_NODE	2
#define LARGEST_READ	(128 << 10)

static const char *served = "tests/fixtures/symbols/loader";
static int device, calls_before_reply;
static volatile bool *is_reader_in_request;

static void reply(const struct fuse_in_header *in, int error, const void *data, size_t size)
{
	struct fuse_out_header out = { sizeof(out) + size, -error, in->unique };
	struct iovec parts[] = { { &out, sizeof(out) }, { (void *)data, size } };

	/* ENOENT means that the caller was killed meanwhile. */
	require(writev(device, parts, 2) >= 0 || errno == ENOENT, "%s", strerror(errno));
}

static struct fuse_attr attributes_of(uint64_t node, int file)
{
	return (struct fuse_attr){
		.ino = node, .size = lseek(file, 0, SEEK_END), .nlink = 1,
		.mode = 0755 | (node == PROGRAM_NODE ? S_IFREG : S_IFDIR),
	};
}

/* It has one file. Nothing is cached for long, so the reader must ask. */
static void answer(const struct fuse_in_header *in, int file)
{
	const struct fuse_read_in *wanted = (const void *)(in + 1);
	static char bytes[LARGEST_READ];
	struct fuse_entry_out entry = { PROGRAM_NODE, .attr = attributes_of(PROGRAM_NODE, file) };
	struct fuse_attr_out attributes = { .attr = attributes_of(in->nodeid, file) };
	struct fuse_init_out init = { FUSE_KERNEL_VERSION, FUSE_KERNEL_MINOR_VERSION, LARGEST_READ };

	switch (in->opcode) {
	case FUSE_INIT:
		return reply(in, 0, &init, sizeof(init));
	case FUSE_LOOKUP:
		if (strcmp((const char *)(in + 1), "program") != 0)
			return reply(in, ENOENT, NULL, 0);
		return reply(in, 0, &entry, sizeof(entry));
	case FUSE_GETATTR:
		return reply(in, 0, &attributes, sizeof(attributes));
	case FUSE_OPEN:
		return reply(in, 0, &(struct fuse_open_out){}, sizeof(struct fuse_open_out));
	case FUSE_READ:
		return reply(in, 0, bytes, pread(file, bytes, wanted->size, (off_t)wanted->offset));
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
	case FUSE_INTERRUPT:
		return;
	default:
		return reply(in, ENOSYS, NULL, 0);
	}
}

/* Until the filesystem has gone. */
static void serve(void)
{
	static uint64_t request[LARGEST_READ / sizeof(uint64_t)];
	const struct fuse_in_header *in = (const void *)request;
	int file = open(built("%s", served), O_RDONLY);

	must(file);
	while (read(device, request, sizeof(request)) > 0) {
		if (is_reader_in_request && in->opcode == FUSE_LOOKUP)
			*is_reader_in_request = true;
		for (int i = 0; in->opcode != FUSE_INIT && i < calls_before_reply; i++)
			hop_syscall(SYS_getuid, 0, 0, 0);
		answer(in, file);
	}
}

static void mount_fuse(void)
{
	char options[128];

	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(device = open("/dev/fuse", O_RDWR | O_CLOEXEC));
	snprintf(options, sizeof(options), "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
	must(mount("program", MOUNT, "fuse", MS_RDONLY, options));
}

static void run_program(void)
{
	execl(PROGRAM, PROGRAM, NULL);
	fail_msg("%s", strerror(errno));
}

/* CMD. Each request makes more records than the ring holds. */
static int be_an_appimage(void)
{
	pid_t server;

	calls_before_reply = 40;
	mount_fuse();
	server = start_child(serve);
	expect_exit(start_child(run_program), 0);
	must(umount(MOUNT));
	expect_exit(server, 0);
	return 0;
}

static int count_lines(const char *text)
{
	FILE *file = fopen("trace.txt", "re");
	char line[PATH_MAX];
	int count = 0;

	assert_non_null(file);
	while (fgets(line, sizeof(line), file))
		count += !!strstr(line, text);
	fclose(file);
	return count;
}

static void a_program_on_a_traced_server_is_named(void)
{
	char command[2 * PATH_MAX];

	snprintf(command, sizeof(command),
		 "rawpmu trace -e getuid,getppid --ring-size 16K -o trace.txt -- %s --appimage",
		 built("tests/guest/symbols/fuse"));
	assert_int_equal(system(command), 0);	/* NOLINT(cert-env33-c) */
	assert_int_equal(count_lines("lost"), 0);
	assert_int_equal(count_lines("] getppid("), 2);
	assert_int_not_equal(count_lines("-> use_generated_code+0x0"), 0);
}

/* The server's calls wait for guard, so guard must not wait for the server. */
static void a_program_on_a_guarded_server_runs(void)
{
	char command[2 * PATH_MAX];

	snprintf(command, sizeof(command), "rawpmu guard -e getuid,getppid -o trace.txt -- %s --appimage",
		 built("tests/guest/symbols/fuse"));
	assert_int_equal(system(command), 0);	/* NOLINT(cert-env33-c) */
	assert_int_equal(count_lines("rule '"), count_lines("rule 'unbacked'"));
}

/* Its server is outside the gate, so guard reads the file as any other. */
static void a_program_on_an_older_mount_is_judged(void)
{
	served = "tests/fixtures/gate/diverted";
	mount_fuse();
	start_child(serve);
	/* NOLINTNEXTLINE(cert-env33-c) */
	assert_int_equal(system("rawpmu guard -o trace.txt -- " PROGRAM " call"), W_EXITCODE(137, 0));
	assert_int_equal(count_lines("killed at execve, rule 'call'"), 1);
}

/* The reader comes to the map record in time, but to the program's branches too late. */
static void a_program_is_named_after_its_server_has_ended(void)
{
	struct rawpmu_symbols *symbols = rawpmu_symbols_open(NULL, 0);
	const char *name;
	Elf64_Ehdr *header;
	uint64_t entry;
	pid_t server;
	int file;

	mount_fuse();
	server = start_child(serve);
	close(device);
	must(file = open(PROGRAM, O_RDONLY));
	header = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
	entry = (uintptr_t)header + header->e_entry;
	must(rawpmu_symbols_load(symbols, getpid(), getpid()));

	must(kill(server, SIGKILL));
	expect_killed(server, SIGKILL);
	name = rawpmu_symbols_find(symbols, getpid(), entry, NULL)->symbol;
	assert_string_equal(name ?: "", "_start");
	rawpmu_symbols_close(symbols);
}

static void trace_the_server_and_ask_it(void)
{
	struct tracer tracer = { .config.ring_size = RAWPMU_MIN_RING_SIZE };
	struct stat info;

	choose_entries(&tracer, SYS_getuid);
	start_tracer(&tracer);
	start_traced_child(&tracer, serve, 0);
	stat(PROGRAM, &info);
}

/* Not even SIGKILL ends a request that the server has taken, so the server must go on. */
static void a_reader_that_waits_for_the_server_can_be_killed(void)
{
	pid_t reader;

	is_reader_in_request = shared_memory(sizeof(*is_reader_in_request));
	calls_before_reply = 100;
	mount_fuse();
	reader = start_child(trace_the_server_and_ask_it);
	wait_until(*is_reader_in_request);
	must(kill(reader, SIGKILL));
	expect_killed(reader, SIGKILL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_program_on_a_traced_server_is_named),
		isolated_test(a_program_on_a_guarded_server_runs),
		isolated_test(a_program_on_an_older_mount_is_judged),
		isolated_test(a_program_is_named_after_its_server_has_ended),
		isolated_test(a_reader_that_waits_for_the_server_can_be_killed),
	};

	if (argc > 1 && !strcmp(argv[1], "--appimage"))
		return be_an_appimage();
	if (access("/dev/fuse", F_OK))
		assert_int_equal(system("modprobe fuse"), 0);	/* NOLINT(cert-env33-c) */
	return run_cases(cases, argc, argv);
}
