// SPDX-License-Identifier: GPL-2.0
/* Made-up records of mappings that come and go, and which file each branch must get. */
#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <malloc.h>
#include <rawpmu-symbols.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "harness.h"

/* Above any pid_max, so /proc knows none of them. */
enum { MAIN = 5000000, THREAD, CHILD };

#define BASE	0x10000000ULL
#define PAGE	0x1000ULL

static struct rawpmu_symbols *symbols;

static int open_symbols(void **state)
{
	struct rawpmu_trace_config config = { .flags = RAWPMU_TRACE_MAPS | RAWPMU_TRACE_CHOSEN };

	symbols = rawpmu_symbols_open(&config, 0);
	return !symbols;
}

static int close_symbols(void **state)
{
	rawpmu_symbols_close(symbols);
	return 0;
}

static const struct rawpmu_places *follow(struct rawpmu_record *record, int type, uint32_t tid)
{
	const struct rawpmu_places *places;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	record->time_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	record->type = type;
	record->tid = tid;
	record->pid = tid == THREAD ? MAIN : tid;
	places = rawpmu_symbols_follow(symbols, NULL, record);
	assert_non_null(places);
	return places;
}

static void event(int type, uint32_t tid)
{
	follow(&(struct rawpmu_record){ .exec.old_tid = tid }, type, tid);
}

static void create(uint32_t child)
{
	follow(&(struct rawpmu_record){ .fork = { child, child == THREAD ? RAWPMU_FORK_THREAD : 0 } },
	       RAWPMU_RECORD_FORK, MAIN);
}

/* Of the next record that map() or branch() makes. */
static uint16_t next_flags;
static uint32_t next_map_flags;

/* NULL unmaps. */
static void map(uint32_t tid, uint64_t start, uint64_t size, const char *path)
{
	struct {
		struct rawpmu_record record;
		char name[RAWPMU_MAP_NAME_SIZE];
	} map = { .record.map = {
		start, start + size, .flags = path ? RAWPMU_MAP_FILE : RAWPMU_MAP_GONE
	} };
	struct stat info;

	if (path && !stat(path, &info)) {
		map.record.map.inode = info.st_ino;
		map.record.map.dev_major = major(info.st_dev);
		map.record.map.dev_minor = minor(info.st_dev);
	}
	map.record.flags = next_flags;
	map.record.map.flags |= next_map_flags;
	next_flags = 0;
	next_map_flags = 0;
	snprintf(map.name, sizeof(map.name), "%s", path ?: "");
	follow(&map.record, RAWPMU_RECORD_MAP, tid);
}

/* Where a thread's one branch is said to be from. */
static const struct rawpmu_place *branch(uint32_t tid, uint64_t from, bool fresh)
{
	struct rawpmu_snapshot entry = {
		.record = { .nr_branches = 1, .fresh = fresh, .syscall.nr = SYS_getppid },
		.branches = { { from, from } },
	};

	entry.record.flags = next_flags;
	next_flags = 0;
	return follow(&entry.record, RAWPMU_RECORD_ENTER, tid)->branches[0].from;
}

#define expect_in(tid, from, name)	assert_string_equal(branch(tid, from, true)->object->path, name)

static void a_hole_splits_a_mapping(void **state)
{
	map(MAIN, BASE, 5 * PAGE, "a");
	map(MAIN, BASE + PAGE, PAGE, NULL);
	map(MAIN, BASE + 3 * PAGE, PAGE, "b");
	event(RAWPMU_RECORD_EXIT, MAIN);
	expect_in(MAIN, BASE - 1, "[unknown]");
	expect_in(MAIN, BASE + PAGE - 1, "a");
	expect_in(MAIN, BASE + PAGE, "[unknown]");
	expect_in(MAIN, BASE + 3 * PAGE, "b");
	assert_int_equal(branch(MAIN, BASE + 2 * PAGE, true)->offset, 2 * PAGE);
	assert_int_equal(branch(MAIN, BASE + 4 * PAGE + 7, true)->offset, 4 * PAGE + 7);
	expect_in(MAIN, BASE + 5 * PAGE, "[unknown]");
	expect_in(MAIN, 0xffffffff81000000, "[kernel]");
}

__asm__(".pushsection .text\n"
	".globl known_jump\n"
	"known_jump: jmp 1f; nop; 1: ret\n"
	".popsection");
extern const char known_jump[];

static void a_snapshot_gets_no_name_from_a_file_that_lacks_its_branch(void **state)
{
	const uint64_t at = (uintptr_t)known_jump;
	struct rawpmu_snapshot snapshot = {
		.record = { .type = RAWPMU_RECORD_SNAPSHOT, .pid = getpid(), .nr_branches = 3 },
		.branches = { { at, at + 3 }, { at, at + 2 }, { at + 3, at } },
	};
	const struct rawpmu_places *places;

	assert_int_equal(rawpmu_symbols_load(symbols, getpid(), getpid()), 0);
	places = rawpmu_symbols_follow(symbols, NULL, &snapshot.record);
	assert_non_null(places);
	assert_int_equal(places->branches[0].from->object->type, RAWPMU_OBJECT_FILE);
	for (int i = 1; i < 3; i++) {
		assert_int_equal(places->branches[i].from->object->type, RAWPMU_OBJECT_UNKNOWN);
		assert_int_equal(places->branches[i].to->object->type, RAWPMU_OBJECT_UNKNOWN);
	}
}

static void each_thread_has_its_own_past(void **state)
{
	event(RAWPMU_RECORD_EXEC, MAIN);
	map(MAIN, BASE, PAGE, "a");
	create(THREAD);
	map(MAIN, BASE, PAGE, NULL);
	expect_in(MAIN, BASE, "a");
	expect_in(MAIN, BASE, "[unknown]");
	expect_in(THREAD, BASE, "a");

	map(MAIN, BASE, PAGE, "b");
	assert_string_equal(branch(THREAD, BASE, false)->object->path, "a");
	expect_in(MAIN, BASE, "b");
	map(MAIN, BASE, PAGE, "c");
	expect_in(THREAD, BASE, "[unknown]");
	expect_in(THREAD, BASE, "c");
}

static void a_sleeper_outlasts_what_is_kept(void **state)
{
	map(MAIN, BASE, PAGE, "a");
	create(THREAD);
	map(MAIN, BASE, PAGE, "b");
	for (uint64_t i = 1; i < 1000; i++) {
		map(MAIN, BASE + i * PAGE, PAGE, "other");
		map(MAIN, BASE + i * PAGE, PAGE, NULL);
	}
	expect_in(THREAD, BASE, "[unknown]");
}

static void only_a_flag_says_that_a_thread_has_not_run(void **state)
{
	map(MAIN, BASE, PAGE, "a");
	event(RAWPMU_RECORD_ENTER, MAIN);
	map(MAIN, BASE, PAGE, "b");
	expect_in(MAIN, BASE, "[unknown]");
	next_flags = RAWPMU_FLAG_UP_TO_DATE;
	map(MAIN, BASE, PAGE, "c");
	expect_in(MAIN, BASE, "c");
}

static void untold_code_takes_no_old_name(void **state)
{
	map(MAIN, BASE, PAGE, "a");
	next_flags = RAWPMU_FLAG_MAP_PENDING;
	expect_in(MAIN, BASE, "[unknown]");
	expect_in(MAIN, BASE, "a");

	next_map_flags = RAWPMU_MAP_MISSED;
	map(MAIN, BASE, PAGE, NULL);
	map(MAIN, BASE, PAGE, "a");
	expect_in(MAIN, BASE, "[unknown]");
	expect_in(MAIN, BASE, "a");
}

static void fork_copies_and_exec_empties(void **state)
{
	map(MAIN, BASE, PAGE, "a");
	create(CHILD);
	map(MAIN, BASE, PAGE, "b");
	expect_in(CHILD, BASE, "a");
	event(RAWPMU_RECORD_EXEC, CHILD);
	expect_in(CHILD, BASE, "[unknown]");
}

static void an_attached_process_may_have_unseen_threads(void **state)
{
	map(MAIN, BASE, PAGE, "a");
	event(RAWPMU_RECORD_END, MAIN);
	expect_in(THREAD, BASE, "a");
}

static void a_loss_leaves_only_what_is_sure(void **state)
{
	uint64_t here = (uintptr_t)open_symbols;

	map(MAIN, BASE, PAGE, "a");
	map(getpid(), here, PAGE, "stale");
	follow(&(struct rawpmu_record){}, RAWPMU_RECORD_LOST, 0);
	expect_in(MAIN, BASE, "[unknown]");
	/* /proc is read at the first, and the second's branch may be older than that. */
	expect_in(getpid(), here, "[unknown]");
	expect_in(getpid(), here, "[unknown]");
	assert_string_equal(branch(getpid(), here, true)->symbol, "open_symbols");
}

static int count_descriptors(void)
{
	DIR *directory = opendir("/proc/self/fd");
	int count = 0;

	assert_non_null(directory);
	while (readdir(directory))
		count++;
	closedir(directory);
	return count;
}

static void a_file_is_closed_with_its_last_mapping(void **state)
{
	int before = count_descriptors();

	event(RAWPMU_RECORD_EXEC, MAIN);
	map(MAIN, BASE, PAGE, built("tests/fixtures/symbols/alpha.so"));
	create(CHILD);
	map(MAIN, BASE, PAGE, NULL);
	event(RAWPMU_RECORD_EXIT, MAIN);
	assert_int_equal(count_descriptors(), before + 1);
	event(RAWPMU_RECORD_END, CHILD);
	assert_int_equal(count_descriptors(), before);
}

/* Maps a whole file, whose addresses are its offsets, and returns the name at one. */
static const char *name_in_new_program(const char *path, uint64_t offset)
{
	event(RAWPMU_RECORD_EXEC, MAIN);
	map(MAIN, BASE, 1 << 30, path);
	return branch(MAIN, BASE + offset, true)->symbol ?: "";
}

static uint64_t offset_of(const void *code)
{
	extern const char __ehdr_start[];

	return (const char *)code - __ehdr_start;
}

/* Writes over each copy of these bytes, and leaves the file's size and date as they were. */
static void patch_file(const char *path, const void *old, const void *new, size_t size)
{
	int fd = open(path, O_RDWR);
	char *bytes, *found;
	struct stat info;

	must(fstat(fd, &info));
	bytes = mmap(NULL, info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	found = memmem(bytes, info.st_size, old, size);
	assert_non_null(found);
	for (; found; found = memmem(found + 1, bytes + info.st_size - found - 1, old, size))
		memcpy(found, new, size);
	must(munmap(bytes, info.st_size));
	must(futimens(fd, (struct timespec[]){ info.st_atim, info.st_mtim }));
	close(fd);
}

static void functions_are_kept_for_the_same_build_only(void **state)
{
	const uint64_t at = offset_of(count_descriptors);
	uint8_t id[RAWPMU_MAX_BUILD_ID], other_id[RAWPMU_MAX_BUILD_ID] = {};
	const struct rawpmu_object *object;
	char command[64];

	snprintf(command, sizeof(command), "cp -p /proc/%d/exe copy", getpid());
	assert_int_equal(system(command), 0);
	assert_string_equal(name_in_new_program("copy", at), "count_descriptors");
	object = branch(MAIN, BASE + at, true)->object;
	assert_true(object->build_id_size);
	memcpy(id, object->build_id, sizeof(id));

	/* The old name at a new place shows that the file was not read again. */
	patch_file("copy", "count_descriptors", "COUNT_descriptors", sizeof("count_descriptors"));
	assert_string_equal(name_in_new_program("copy", at + 1), "count_descriptors");
	patch_file("copy", id, other_id, object->build_id_size);
	assert_string_equal(name_in_new_program("copy", at + 1), "COUNT_descriptors");
}

/* Every opcode with every following byte, after some prefixes. Zydis is the judge. */
static void kinds_are_those_of_the_decoder(void **state)
{
	static const char *const prefixes[] = {
		"", "\x66", "\xf2\x48", "\x3e\x67\x41", "\xf0", "\x48\xf3\x2e\x64",
		"\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66\x66",
	};
	enum { STEP = 32, COUNT = 1 << 16, SIZE = STEP * COUNT };
	uint8_t *code = calloc(1, PAGE + SIZE);

	for (size_t i = 0; i < 2 * sizeof(prefixes) / sizeof(*prefixes); i++) {
		bool is_64bit = i % 2;
		Elf64_Ehdr header = {
			{ ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_machine = is_64bit ? EM_X86_64 : EM_386, .e_version = EV_CURRENT,
		};
		int fd = open("code", O_WRONLY | O_CREAT | O_TRUNC, 0600);

		memset(mempcpy(code, &header, sizeof(header)), 0, PAGE + SIZE - sizeof(header));
		for (size_t n = 0; n < COUNT; n++)
			memcpy(stpcpy((char *)code + PAGE + n * STEP, prefixes[i / 2]), &n, 2);
		assert_int_equal(write(fd, code, PAGE + SIZE), PAGE + SIZE);
		close(fd);

		close_symbols(state);
		open_symbols(state);
		map(MAIN, BASE, PAGE + SIZE, "code");
		for (uint64_t at = PAGE; at < PAGE + SIZE; at += STEP) {
			struct rawpmu_instruction decoded = {};

			rawpmu_decode(code + at, STEP, is_64bit, &decoded);
			assert_int_equal(rawpmu_symbols_find(symbols, MAIN, BASE + at, NULL)->kind,
					 decoded.kind);
		}
	}
	free(code);
}

static void many_processes_come_and_go(void **state)
{
	map(MAIN, BASE, PAGE, "a");
	for (uint32_t i = 0; i < 3000; i++)
		create(CHILD + i * i);
	for (uint32_t i = 0; i < 3000; i += 2)
		event(RAWPMU_RECORD_END, CHILD + i * i);
	for (uint32_t i = 0; i < 3000; i++)
		expect_in(CHILD + i * i, BASE, i % 2 ? "a" : "[unknown]");
}

#define NR_PAGES	256
#define NR_PROCESSES	8

/* What each process has in each page: 0 for nothing, or the offset plus one page. */
static uint64_t pages[NR_PROCESSES][NR_PAGES];

static void expect_pages(int process)
{
	for (int i = 0; i < NR_PAGES; i++) {
		const struct rawpmu_place *place;

		place = rawpmu_symbols_find(symbols, CHILD + process, BASE + i * PAGE, NULL);
		assert_int_equal(place->object->type == RAWPMU_OBJECT_FILE ? place->offset + PAGE : 0,
				 pages[process][i]);
	}
}

static void a_change_after_fork_shows_in_one_process(void **state)
{
	for (int round = 0; round < 3000; round++) {
		int process = (int)(random() % NR_PROCESSES), other = (int)(random() % NR_PROCESSES);
		int first = (int)(random() % NR_PAGES), count = 1 + (int)(random() % 6);
		bool unmaps = random() % 4 == 0;

		if (round % 20 == 0 && other != process) {
			follow(&(struct rawpmu_record){ .fork.child = CHILD + other },
			       RAWPMU_RECORD_FORK, CHILD + process);
			memcpy(pages[other], pages[process], sizeof(pages[other]));
		}
		count = MIN(count, NR_PAGES - first);
		map(CHILD + process, BASE + first * PAGE, count * PAGE, unmaps ? NULL : "a");
		for (int i = 0; i < count; i++)
			pages[process][first + i] = unmaps ? 0 : (i + 1) * PAGE;
		expect_pages(process);
		expect_pages(other);
	}
}

static size_t allocated_bytes(void)
{
	struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}

static void a_child_does_not_copy_its_parents_mappings(void **state)
{
	const uint32_t nr_mappings = 20000, nr_children = 200;
	size_t before;

	/* From the middle outwards, so that addresses both rise and fall. */
	for (uint32_t i = 0; i < nr_mappings; i++)
		map(MAIN, i % 2 ? BASE + i * PAGE : BASE - i * PAGE, PAGE, "a");
	before = allocated_bytes();
	for (uint32_t i = 0; i < nr_children; i++) {
		create(CHILD + i);
		map(CHILD + i, BASE + i * PAGE, PAGE, "b");
	}
	assert_in_range(allocated_bytes() - before, 0, nr_children * nr_mappings);
	expect_in(CHILD, BASE + PAGE, "a");
}

static void one_address_has_its_own_name_in_each_process(void **state)
{
	map(MAIN, BASE, PAGE, "a");
	create(CHILD);
	expect_in(CHILD, BASE, "a");
	expect_in(MAIN, BASE + PAGE, "[unknown]");
	map(MAIN, BASE + PAGE, PAGE, "b");
	map(CHILD, BASE + PAGE, PAGE, "c");
	for (int i = 0; i < 3; i++) {
		expect_in(MAIN, BASE + PAGE, "b");
		expect_in(CHILD, BASE + PAGE, "c");
	}
}

static void a_load_and_an_unload_change_the_names(void **state)
{
	uint64_t here = (uintptr_t)open_symbols;

	for (int i = 0; i < 2; i++)
		expect_in(getpid(), here, "[unknown]");
	must(rawpmu_symbols_load(symbols, getpid(), getpid()));
	for (int i = 0; i < 2; i++)
		assert_non_null(branch(getpid(), here, true)->symbol);
	rawpmu_symbols_unload(symbols, getpid());
	expect_in(getpid(), here, "[unknown]");
}

static void a_sleepers_old_branch_keeps_its_name(void **state)
{
	map(MAIN, BASE, 16 * PAGE, "a");
	create(THREAD);
	expect_in(THREAD, BASE, "a");
	map(MAIN, BASE, 16 * PAGE, "b");
	event(RAWPMU_RECORD_EXIT, MAIN);
	/* These are more than any cache holds. */
	for (uint64_t i = 0; i < 32 * PAGE; i++)
		assert_int_equal(branch(MAIN, BASE + i / 2, true)->offset, i / 2);
	assert_string_equal(branch(THREAD, BASE, false)->object->path, "a");
}

#define symbols_test(f)	cmocka_unit_test_setup_teardown(f, open_symbols, close_symbols)

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		symbols_test(a_hole_splits_a_mapping),
		symbols_test(a_snapshot_gets_no_name_from_a_file_that_lacks_its_branch),
		symbols_test(each_thread_has_its_own_past),
		symbols_test(a_sleeper_outlasts_what_is_kept),
		symbols_test(only_a_flag_says_that_a_thread_has_not_run),
		symbols_test(untold_code_takes_no_old_name),
		symbols_test(fork_copies_and_exec_empties),
		symbols_test(an_attached_process_may_have_unseen_threads),
		symbols_test(a_loss_leaves_only_what_is_sure),
		symbols_test(a_file_is_closed_with_its_last_mapping),
		symbols_test(one_address_has_its_own_name_in_each_process),
		symbols_test(a_load_and_an_unload_change_the_names),
		symbols_test(a_sleepers_old_branch_keeps_its_name),
		symbols_test(functions_are_kept_for_the_same_build_only),
		symbols_test(kinds_are_those_of_the_decoder),
		symbols_test(many_processes_come_and_go),
		symbols_test(a_change_after_fork_shows_in_one_process),
		symbols_test(a_child_does_not_copy_its_parents_mappings),
	};

	return run_cases(cases, argc, argv);
}
