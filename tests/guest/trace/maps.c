// SPDX-License-Identifier: GPL-2.0
/* Map records, replayed and compared with the kernel's own /proc/PID/maps. */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "tracing.h"

#define PAGE		((unsigned long)getpagesize())
#define MAX_PIECES	1024
#define CODE		(PROT_READ | PROT_EXEC)
#define DATA		(PROT_READ | PROT_WRITE)
#define CONTENT		"the mapped file"

static struct tracer tracer;
static int go_on[2];

/* Every record so far. The latest that covers an address counts. */
static struct piece {
	struct rawpmu_map map;
	char name[RAWPMU_MAP_NAME_SIZE];
} pieces[MAX_PIECES];
static int nr_pieces;

static const struct piece *piece_at(uint64_t address)
{
	for (int i = nr_pieces - 1; i >= 0; i--) {
		if (pieces[i].map.start <= address && address < pieces[i].map.end)
			return pieces[i].map.flags & RAWPMU_MAP_GONE ? NULL : &pieces[i];
	}
	return NULL;
}

static unsigned long code_pages(void)
{
	unsigned long count = 0;

	for (const struct piece *piece = pieces; piece < pieces + nr_pieces; piece++) {
		if (piece->map.flags & RAWPMU_MAP_GONE)
			continue;
		for (uint64_t page = piece->map.start; page < piece->map.end; page += PAGE)
			count += piece_at(page) == piece;
	}
	return count;
}

/* Returns the line's executable pages. */
static unsigned long expect_line(const char *line)
{
	unsigned long start, end, offset, inode;
	char access[5], name[PATH_MAX] = "";

	assert_true(sscanf(line, "%lx-%lx %4s %lx %*s %lu %4095[^\n]", &start, &end, access,
			   &offset, &inode, name) >= 5);
	if (access[2] != 'x' || !strcmp(name, "[vsyscall]"))
		return 0;

	for (uint64_t page = start; page < end; page += PAGE) {
		const struct piece *piece = piece_at(page);

		require(piece, "no record covers %#lx of %s", page, line);
		assert_string_equal(piece->name, name);
		assert_int_equal(piece->map.inode, inode);
		assert_int_equal(!!(piece->map.flags & RAWPMU_MAP_WRITABLE), access[1] == 'w');
		if (inode)
			assert_int_equal(piece->map.offset + page - piece->map.start,
					 offset + page - start);
	}
	return (end - start) / PAGE;
}

static void expect_same_as_proc(pid_t pid)
{
	char line[PATH_MAX + 100];
	unsigned long pages = 0;
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%d/maps", pid);
	maps = fopen(line, "re");
	assert_non_null(maps);
	while (fgets(line, sizeof(line), maps))
		pages += expect_line(line);
	fclose(maps);
	assert_int_not_equal(pages, 0);
	assert_int_equal(code_pages(), pages);
}

static void remember(const struct rawpmu_record *record)
{
	assert_true(nr_pieces < MAX_PIECES);
	pieces[nr_pieces].map = record->map;
	snprintf(pieces[nr_pieces++].name, RAWPMU_MAP_NAME_SIZE, "%s", rawpmu_map_name(record));
}

/* Returns how many checkpoints there were. */
static int replay(void)
{
	const struct rawpmu_record *record;
	int checkpoints = 0;

	while ((record = next_record(&tracer))) {
		if (record->type == RAWPMU_RECORD_MAP)
			remember(record);
		if (record->type == RAWPMU_RECORD_ENTER) {
			expect_same_as_proc((pid_t)record->pid);
			must(write(go_on[1], "", 1));
			checkpoints++;
		}
	}
	return checkpoints;
}

static void checkpoint(void)
{
	char byte;

	getppid();
	must(read(go_on[0], &byte, 1));
}

/* Only the checkpoints are chosen, and the smallest ring makes records wait. */
static void set_up(void)
{
	must(pipe(go_on));
	tracer.config.flags = RAWPMU_TRACE_MAPS;
	tracer.config.ring_size = RAWPMU_MIN_RING_SIZE;
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
}

static pid_t start(void (*body)(void))
{
	set_up();
	return start_traced_child(&tracer, body, 0);
}

static char *map(void *address, size_t pages, int protection, int flags, int fd)
{
	void *mapping = mmap(address, pages * PAGE, protection,
			     MAP_PRIVATE | flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, fd < 0 ? 0 : PAGE);

	assert_ptr_not_equal(mapping, MAP_FAILED);
	return mapping;
}

#define checked(call) (must((long)(call)), checkpoint())

static void change_mappings(void)
{
	int fd = open("/proc/self/exe", O_RDONLY), shm = shmget(IPC_PRIVATE, PAGE, 0700);
	char *room = map(NULL, 64, PROT_NONE, 0, -1), *attached;

	checked(map(room, 8, CODE, MAP_FIXED, fd));
	checked(munmap(room + PAGE, PAGE));
	checked(mprotect(room + 3 * PAGE, PAGE, DATA));
	checked(mprotect(room + 3 * PAGE, PAGE, CODE));
	checked(map(room + 5 * PAGE, 1, DATA, MAP_FIXED, -1));
	checked(mremap(room + 6 * PAGE, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
		       room + 20 * PAGE));
	checked(mremap(room + 20 * PAGE, 2 * PAGE, PAGE, 0));
	/* It fails at the hole, after changing the page before. */
	assert_int_equal(mprotect(room, 3 * PAGE, PROT_READ), -1);
	checkpoint();
	checked(attached = shmat(shm, NULL, SHM_EXEC | SHM_RDONLY));
	must(shmctl(shm, IPC_RMID, NULL));
	checked(shmdt(attached));
	checked(map(room + 30 * PAGE, 4, CODE | PROT_WRITE, MAP_FIXED, -1));
	checked(munmap(room + 31 * PAGE, PAGE));
	shm = shmget(IPC_PRIVATE, 2 * PAGE, 0700);
	checked(shmat(shm, room + 32 * PAGE, SHM_REMAP));
	must(shmctl(shm, IPC_RMID, NULL));
	checked(map(room + 50 * PAGE, 3, CODE, MAP_FIXED | MAP_GROWSDOWN, -1));
	checked(mprotect(room + 52 * PAGE, PAGE, DATA | PROT_GROWSDOWN));
	checked(munmap(room, 64 * PAGE));
}

static void every_change_is_told(void)
{
	pid_t child = start(change_mappings);

	assert_int_equal(replay(), 16);
	expect_exit(child, 0);
}

static void *change_in_turn(void *room)
{
	static int turn;

	if (turn == 0)
		map(room, 8, CODE, MAP_FIXED, open("/proc/self/exe", O_RDONLY));
	else if (turn == 1)
		must(munmap((char *)room + PAGE, PAGE));
	else if (turn == 2)
		map(room, 4, CODE | PROT_WRITE, MAP_FIXED, -1);
	else
		must(munmap(room, 8 * PAGE));
	turn++;
	return NULL;
}

static void change_by_threads(void)
{
	char *room = map(NULL, 8, PROT_NONE, 0, -1);
	pthread_t thread;

	for (int i = 0; i < 4; i++) {
		assert_int_equal(pthread_create(&thread, NULL, change_in_turn, room), 0);
		assert_int_equal(pthread_join(thread, NULL), 0);
		/* The join need not have made a syscall, at whose exit the record is due. */
		checked(sched_yield());
	}
}

static void an_untraced_threads_change_is_told(void)
{
	pid_t child;

	set_up();
	child = start_traced_child(&tracer, change_by_threads, RAWPMU_ATTACH_NO_FOLLOW);
	assert_int_equal(replay(), 4);
	expect_exit(child, 0);
}

static void fork_without_some_code(void)
{
	must(madvise(map(NULL, 1, CODE, 0, -1), PAGE, MADV_DONTFORK));
	expect_exit(start_child(checkpoint), 0);
}

static void a_child_is_told_what_fork_left_out(void)
{
	pid_t child = start(fork_without_some_code);

	assert_int_equal(replay(), 1);
	expect_exit(child, 0);
}

static void map_many(void)
{
	char *room = map(NULL, 400, DATA, 0, -1);

	for (unsigned long i = 0; i < 400; i += 2)
		must(mprotect(room + i * PAGE, PAGE, CODE));
	kill(getpid(), SIGSTOP);
	checkpoint();
}

static void attaching_tells_more_than_the_ring_holds(void)
{
	pid_t child;

	set_up();
	child = start_child(map_many);
	wait_until(task_state(child) == 'T');
	succeeds(rawpmu_attach(tracer.pmu, child, RAWPMU_ATTACH_PROCESS));
	must(kill(child, SIGCONT));
	assert_int_equal(replay(), 1);
	assert_true(nr_pieces > 200);
}

static void exec_shell(void)
{
	must(dup2(go_on[0], STDIN_FILENO));
	/* The shell asks for its parent as it starts. */
	execl("/bin/dash", "dash", "-c", "read -r line || true", NULL);
}

static void exec_tells_the_new_program(void)
{
	const struct rawpmu_record *record;
	pid_t child = start(exec_shell);

	skip_to_record(&tracer, RAWPMU_RECORD_EXEC);
	while ((record = next_record(&tracer))->type == RAWPMU_RECORD_MAP)
		remember(record);
	expect_same_as_proc(child);
}

/* posix_spawn() returns in the middle of the exec, before the program is mapped. */
static void attaching_during_an_exec_tells_the_program(void)
{
	posix_spawn_file_actions_t streams;
	int copied[2];
	char byte;

	must(pipe(go_on));
	must(pipe(copied));
	posix_spawn_file_actions_init(&streams);
	posix_spawn_file_actions_adddup2(&streams, go_on[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&streams, copied[1], STDOUT_FILENO);
	for (int round = 0; round < 10; round++) {
		const struct rawpmu_record *record;
		pid_t child;

		tracer = (struct tracer){ .config.flags = RAWPMU_TRACE_MAPS };
		start_tracer(&tracer);
		assert_int_equal(posix_spawn(&child, "/bin/cat", &streams, NULL,
					     (char *[]){ "cat", NULL }, NULL), 0);
		succeeds(rawpmu_attach(tracer.pmu, child, RAWPMU_ATTACH_PROCESS));
		/* Once it has copied a byte, it has mapped all that it will. */
		must(write(go_on[1], "", 1));
		must(read(copied[0], &byte, 1));
		nr_pieces = 0;
		while (rawpmu_read(tracer.pmu, &record, 0) > 0) {
			if (record->type == RAWPMU_RECORD_EXEC)
				nr_pieces = 0;
			if (record->type == RAWPMU_RECORD_MAP)
				remember(record);
		}
		expect_same_as_proc(child);
		must(kill(child, SIGKILL));
		expect_killed(child, SIGKILL);
		rawpmu_close(tracer.pmu);
	}
}

static void churn_data(void)
{
	getppid();
	for (int i = 0; i < 10; i++) {
		char *data = map(NULL, 4, DATA, 0, -1);

		must(mprotect(data, PAGE, PROT_READ));
		must(munmap(data, 4 * PAGE));
	}
}

static void data_makes_no_record(void)
{
	start(churn_data);
	skip_to_record(&tracer, RAWPMU_RECORD_ENTER);
	expect_record(&tracer, RAWPMU_RECORD_END);
}

static void fork_and_churn(void)
{
	getppid();
	expect_exit(start_child(churn_data), 0);
}

static void a_plain_fork_makes_no_record(void)
{
	const struct rawpmu_record *record;

	start(fork_and_churn);
	skip_to_record(&tracer, RAWPMU_RECORD_FORK);
	while ((record = next_record(&tracer)))
		assert_int_not_equal(record->type, RAWPMU_RECORD_MAP);
}

static int file_mode;

static void map_hidden_file(void)
{
	int fd;

	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("hidden", "/mnt", "tmpfs", 0, NULL));
	must(fd = open("/mnt/code", O_RDWR | O_CREAT, file_mode));
	must(write(fd, CONTENT, sizeof(CONTENT)));
	map(NULL, 1, CODE, 0, fd);
}

/* The process is gone by then, and its mount namespace with it. */
static const struct rawpmu_record *hidden_file_record(int mode)
{
	const struct rawpmu_record *record;

	file_mode = mode;
	expect_exit(start(map_hidden_file), 0);
	do {
		record = skip_to_record(&tracer, RAWPMU_RECORD_MAP);
	} while (strcmp(rawpmu_map_name(record), "/mnt/code") != 0);
	return record;
}

static void a_file_opens_after_its_container_is_gone(void)
{
	const struct rawpmu_record *record = hidden_file_record(0600);
	char text[sizeof(CONTENT)];
	int fd;

	succeeds(fd = rawpmu_open_mapped(tracer.pmu, record));
	must(read(fd, text, sizeof(text)));
	assert_string_equal(text, CONTENT);
	assert_int_equal(fcntl(fd, F_GETFL) & O_ACCMODE, O_RDONLY);
	assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
	refused(rawpmu_open_mapped(tracer.pmu, record), ENOENT);
}

static void a_file_opens_only_for_who_may_read_it(void)
{
	const struct rawpmu_record *record = hidden_file_record(0600);

	become_user(0);
	refused(rawpmu_open_mapped(tracer.pmu, record), EACCES);
}

static void a_failed_open_can_be_tried_again(void)
{
	const struct rawpmu_record *record = hidden_file_record(0600);
	struct rlimit limit;

	must(getrlimit(RLIMIT_NOFILE, &limit));
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }));
	refused(rawpmu_open_mapped(tracer.pmu, record), EMFILE);
	must(setrlimit(RLIMIT_NOFILE, &limit));
	succeeds(rawpmu_open_mapped(tracer.pmu, record));
}

static void a_file_is_let_go_once_its_record_is_read(void)
{
	struct rawpmu_record copy = *hidden_file_record(0644);

	assert_non_null(next_record(&tracer));
	refused(rawpmu_open_mapped(tracer.pmu, &copy), ENOENT);
}

static void map_file_of_mnt(void)
{
	int fd;

	must(fd = open("/mnt/code", O_RDWR | O_CREAT, 0600));
	must(write(fd, CONTENT, sizeof(CONTENT)));
	map(NULL, 1, CODE, 0, fd);
	map(NULL, 1, CODE, 0, fd);
}

/* One record is unread and the other's file is open. The filesystem ends when both have gone. */
static void a_mapped_file_does_not_make_umount_fail(void)
{
	const struct rawpmu_record *record;
	struct inotify_event event;
	char text[sizeof(CONTENT)], link[32];
	int fd, watch;

	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("code", "/mnt", "tmpfs", 0, NULL));
	must(watch = inotify_init1(IN_NONBLOCK));
	must(inotify_add_watch(watch, "/mnt", IN_UNMOUNT));
	expect_exit(start(map_file_of_mnt), 0);
	do {
		record = skip_to_record(&tracer, RAWPMU_RECORD_MAP);
	} while (strcmp(rawpmu_map_name(record), "/mnt/code") != 0);
	succeeds(fd = rawpmu_open_mapped(tracer.pmu, record));

	must(umount("/mnt"));
	must(read(fd, text, sizeof(text)));
	assert_string_equal(text, CONTENT);
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	refused(open(link, O_RDWR), EROFS);
	close(fd);
	while (next_record(&tracer))
		;
	wait_until(read(watch, &event, sizeof(event)) > 0);
	assert_true(event.mask & IN_UNMOUNT);
}

#define NR_KEPT	200

static void map_own_file_often(void)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	for (int i = 0; i < NR_KEPT; i++)
		map(NULL, 1, CODE, 0, fd);
}

/* Each record has more than 120 bytes, so four of the smallest rings hold fewer than 137. */
static void only_the_newest_files_are_kept(void)
{
	struct rawpmu_record *kept = calloc(2 * NR_KEPT, sizeof(*kept));
	const struct rawpmu_record *record;
	struct rawpmu_ring_header *header;
	int count = 0;

	tracer.config.ring_size = RAWPMU_MIN_RING_SIZE;
	start(map_own_file_often);
	header = mmap(NULL, PAGE + 2 * RAWPMU_MIN_RING_SIZE, DATA, MAP_SHARED, tracer.pmu->fd, 0);
	header->keep_file_id = 1;
	while ((record = next_record(&tracer))) {
		if (record->type == RAWPMU_RECORD_MAP)
			kept[count++] = *record;
	}
	header->keep_file_id = kept[count - 137].map.file_id;
	refused(rawpmu_open_mapped(tracer.pmu, &kept[count - 137]), ENOENT);
	header->keep_file_id = kept[count - 50].map.file_id;
	succeeds(rawpmu_open_mapped(tracer.pmu, &kept[count - 50]));
	free(kept);
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		isolated_test(every_change_is_told),
		isolated_test(an_untraced_threads_change_is_told),
		isolated_test(a_child_is_told_what_fork_left_out),
		isolated_test(attaching_tells_more_than_the_ring_holds),
		isolated_test(exec_tells_the_new_program),
		isolated_test(attaching_during_an_exec_tells_the_program),
		isolated_test(data_makes_no_record),
		isolated_test(a_plain_fork_makes_no_record),
		isolated_test(a_file_opens_after_its_container_is_gone),
		isolated_test(a_file_opens_only_for_who_may_read_it),
		isolated_test(a_failed_open_can_be_tried_again),
		isolated_test(a_file_is_let_go_once_its_record_is_read),
		isolated_test(a_mapped_file_does_not_make_umount_fail),
		isolated_test_if(!IS_POWER, only_the_newest_files_are_kept),
	};

	return run_cases(cases, argc, argv);
}
