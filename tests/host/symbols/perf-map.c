// SPDX-License-Identifier: GPL-2.0
/*
 * Which name generated code gets. The processes and their maps are real. The records
 * are made up and the maps dated, so that each case decides how far behind the reader is.
 */
#include <fcntl.h>
#include <rawpmu-symbols.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "harness.h"

#define CODE	0x10000000ULL
#define MS	1000000LL
/* A file's date is less wrong than this. */
#define WHILE_US 60000

static struct rawpmu_symbols *symbols;
static pid_t pid, child;

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static const char *map_of(pid_t process)
{
	static char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", process);
	return path;
}

static pid_t start_process(void)
{
	pid_t started = fork();

	must(started);
	if (!started) {
		alarm(60);
		for (;;)
			pause();
	}
	unlink(map_of(started));
	return started;
}

static void end_process(pid_t process)
{
	if (process && !waitpid(process, NULL, WNOHANG)) {
		kill(process, SIGKILL);
		waitpid(process, NULL, 0);
	}
}

static const struct rawpmu_places *follow(struct rawpmu_record *record, pid_t process, int type,
					  int64_t time_ns)
{
	const struct rawpmu_places *places;

	record->type = type;
	record->pid = process;
	record->tid = process;
	record->time_ns = time_ns;
	places = rawpmu_symbols_follow(symbols, NULL, record);
	assert_non_null(places);
	return places;
}

static void map_code(int64_t time_ns)
{
	struct {
		struct rawpmu_record record;
		char name[8];
	} map = { .record.map = { CODE, CODE + (1 << 24), .flags = RAWPMU_MAP_WRITABLE } };

	follow(&map.record, pid, RAWPMU_RECORD_MAP, time_ns);
}

static void start_program(int64_t time_ns)
{
	follow(&(struct rawpmu_record){ .exec.old_tid = pid }, pid, RAWPMU_RECORD_EXEC, time_ns);
	map_code(time_ns);
	follow(&(struct rawpmu_record){}, pid, RAWPMU_RECORD_EXIT, time_ns);
}

static void open_symbols(uint32_t flags)
{
	rawpmu_symbols_close(symbols);
	symbols = rawpmu_symbols_open(&(struct rawpmu_trace_config){ .flags = RAWPMU_TRACE_MAPS | flags }, 0);
	assert_non_null(symbols);
}

static int set_up(void **state)
{
	open_symbols(RAWPMU_TRACE_DROP);
	pid = start_process();
	child = 0;
	return 0;
}

static int tear_down(void **state)
{
	end_process(pid);
	end_process(child);
	unlink(map_of(pid));
	if (child)
		unlink(map_of(child));
	return 0;
}

static void write_map(pid_t process, int mode, const char *text)
{
	int fd = open(map_of(process), O_WRONLY | O_CREAT | mode, 0644);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	must(fchmod(fd, 0644));
	close(fd);
}

static void append(const char *text)
{
	write_map(pid, O_APPEND, text);
}

/* The name in a syscall that the code at that offset makes, right after a jump to itself. */
static const char *name_at(pid_t process, uint64_t offset, int64_t time_ns)
{
	struct rawpmu_snapshot entry = {
		.record = { .nr_branches = 1, .fresh = 1, .ip = CODE + offset + 2 },
		.branches = { { CODE + offset, CODE + offset } },
	};
	const struct rawpmu_place *place =
		follow(&entry.record, process, RAWPMU_RECORD_ENTER, time_ns)->branches[0].to;
	static char text[8192];

	assert_string_equal(place->object->path, "[anon]");
	if (!place->symbol)
		return "";
	snprintf(text, sizeof(text), "%s+%lx", place->symbol, place->symbol_offset);
	return text;
}

#define expect_name(offset, name)	assert_string_equal(name_at(pid, offset, now()), name)

static void lines_as_runtimes_write_them(void **state)
{
	start_program(now());
	append("10000000 10 plain\n"
	       "0x0000000010000010 0x0000000000000010 void java.lang.Thread.run()\n"
	       "1000002A A JS:*f /a b.js:1:2\r\n"
	       "\n# a comment\nnonsense\n10000040 10\n10000040 0 empty\n10000040 ffffffffffffffff wraps\n"
	       "  10000050\t10\t tabs \t\n"
	       "10001000 100000 large\n"
	       "10000060 10 no newline");
	expect_name(0xf, "plain+f");
	expect_name(0x10, "void java.lang.Thread.run()+0");
	expect_name(0x29, "");
	expect_name(0x33, "JS:*f /a b.js:1:2+9");
	expect_name(0x34, "");
	expect_name(0x40, "");
	expect_name(0x51, "tabs+1");
	expect_name(0x60, "no newline+0");
	expect_name(0x100fff, "large+fffff");
	expect_name(0x101000, "");
}

static void a_long_name_is_cut_and_hides_no_line(void **state)
{
	char *text;

	start_program(now());
	/* The name's end looks like a line, and starts at 64 KiB. */
	must(asprintf(&text, "10000000 10 %065524d10000020 10 forged\n10000010 10 next\n", 0));
	append(text);
	free(text);
	assert_int_equal(strlen(name_at(pid, 0, now())), 4000 + strlen("+0"));
	expect_name(0x10, "next+0");
	expect_name(0x20, "");
}

static void the_map_may_come_late_and_grow(void **state)
{
	start_program(now());
	expect_name(0, "");
	expect_name(0, "");
	append("10000000 10 first\n");
	expect_name(0, "first+0");
	expect_name(0x10, "");
	append("10000010 10 second\n");
	expect_name(0x10, "second+0");
}

static void a_half_written_line_gives_no_name(void **state)
{
	int fd = open(map_of(pid), O_WRONLY | O_CREAT, 0644);
	struct stat info;
	char *text;

	/* A new process inherits the open file, which becomes its map. */
	text = strdup(map_of(pid));
	end_process(pid);
	pid = start_process();
	must(rename(text, map_of(pid)));
	free(text);
	close(fd);
	start_program(now());
	append("10000000 10 ha");
	expect_name(0, "");
	append("lf\n");
	expect_name(0, "half+0");

	/* It is killed with the rest of a line in its buffer. */
	must(asprintf(&text, "%04063d\n10000010 10 cut", 0));
	append(text);
	free(text);
	must(stat(map_of(pid), &info));
	assert_int_equal(info.st_size, 4096);
	end_process(pid);
	expect_name(0x10, "");
}

static void a_later_line_replaces_an_earlier_one(void **state)
{
	start_program(now());
	append("10000000 100 old\n");
	expect_name(0x10, "old+10");
	append("10000008 10 new\n");
	usleep(WHILE_US);
	expect_name(0x10, "new+8");
	expect_name(0x10, "new+8");
	write_map(pid, O_TRUNC, "10000000 100 OLD\n10000008 10 NEW\n");
	usleep(WHILE_US);
	expect_name(0x10, "NEW+8");
}

static void a_late_reader_gives_no_name_from_the_wrong_time(void **state)
{
	static const char *const lines[] = { "10000000 10 a\n", "10000000 10 b\n", "10000010 10 other\n" };
	int64_t start = now(), ran[3];

	for (int i = 0; i < 3; i++) {
		append(lines[i]);
		usleep(WHILE_US);
		ran[i] = now();
		usleep(WHILE_US);
	}
	start_program(start);
	assert_string_equal(name_at(pid, 0, ran[0]), "");
	assert_string_equal(name_at(pid, 0, ran[1]), "");
	assert_string_equal(name_at(pid, 0, ran[2]), "b+0");

	/* The file's date is that of its last line. */
	start = now();
	usleep(3 * WHILE_US);
	append("10000000 10 c\n");
	usleep(WHILE_US);
	assert_string_equal(name_at(pid, 0, start), "b+0");
	expect_name(0, "c+0");
}

static void a_much_later_line_names_only_later_records(void **state)
{
	int64_t start = now();

	append("10000000 10 overwritten\n");
	usleep(3 * WHILE_US);
	write_map(pid, O_TRUNC, "10000000 10 later\n");
	usleep(WHILE_US);
	start_program(start);
	assert_string_equal(name_at(pid, 0, start), "");
	expect_name(0, "later+0");
}

static void a_branch_from_before_a_wait_is_not_renamed(void **state)
{
	/* The syscall is made far from the branch's target, so another may lie between. */
	struct rawpmu_snapshot entry = {
		.record = { .nr_branches = 1, .fresh = 1, .ip = CODE + 0x100000 },
		.branches = { { CODE, CODE } },
	};

	start_program(now());
	append("10000000 10 old\n");
	expect_name(0, "old+0");
	append("10000000 10 new\n");
	usleep(WHILE_US);
	assert_null(follow(&entry.record, pid, RAWPMU_RECORD_ENTER, now())->branches[0].to->symbol);
	assert_string_equal(follow(&entry.record, pid, RAWPMU_RECORD_ENTER, now())->branches[0].to->symbol,
			    "new");
}

static void a_line_may_come_just_after_its_code_ran(void **state)
{
	int64_t ran;
	int tries = 0;

	/* On a busy machine the writer can miss its time. */
	do {
		end_process(child);
		unlink(map_of(pid));
		open_symbols(0);
		start_program(now());
		child = fork();
		must(child);
		if (!child) {
			usleep(5000);
			append("10000000 10 late\n");
			_exit(0);
		}
		ran = now();
	} while (strcmp(name_at(pid, 0, ran), "late+0") != 0 && ++tries < 20);
	assert_true(tries < 20);
}

static void an_earlier_process_gives_no_names(void **state)
{
	struct timespec dates[2] = { { time(NULL) - 10, 1 }, { time(NULL) - 10, 1 } };

	append("10000000 10 stale\n");
	must(utimensat(AT_FDCWD, map_of(pid), dates, 0));
	start_program(now());
	expect_name(0, "");
	append("10000010 10 fresh\n");
	expect_name(0, "");
	expect_name(0x10, "fresh+0");

	/* Likewise if only /proc says when the process started. */
	must(utimensat(AT_FDCWD, map_of(pid), dates, 0));
	open_symbols(RAWPMU_TRACE_DROP);
	map_code(now());
	expect_name(0x10, "");
	append("10000020 10 newest\n");
	expect_name(0x20, "newest+0");
}

static void an_earlier_program_gives_no_names(void **state)
{
	int64_t start = now();

	append("10000000 10 first\n10000010 10 second\n");
	start_program(start);
	assert_string_equal(name_at(pid, 0, start), "first+0");
	start_program(start);
	expect_name(0, "");
	expect_name(0x10, "second+0");
	append("10000020 10 unused\n");
	usleep(WHILE_US);
	start_program(now());
	expect_name(0x20, "");
}

static void a_child_has_its_parents_names_and_its_own(void **state)
{
	start_program(now());
	append("10000000 10 inherited\n10000010 10 replaced\n");
	expect_name(0x20, "");
	child = start_process();
	follow(&(struct rawpmu_record){ .fork.child = child }, pid, RAWPMU_RECORD_FORK, now());
	usleep(WHILE_US);
	append("10000020 10 parent's\n");
	write_map(child, 0, "10000010 10 child's\n");
	usleep(WHILE_US);
	for (int i = 0; i < 2; i++) {
		expect_name(0x10, "replaced+0");
		expect_name(0x20, "parent's+0");
		assert_string_equal(name_at(child, 0, now()), "inherited+0");
		assert_string_equal(name_at(child, 0x10, now()), "child's+0");
		assert_string_equal(name_at(child, 0x20, now()), "");
	}
}

static void the_process_may_have_gone(void **state)
{
	int64_t start = now();

	append("10000000 10 short");
	end_process(pid);
	start_program(start);
	assert_string_equal(name_at(pid, 0, start), "short+0");
}

static void only_a_plain_file_of_bounded_size_is_read(void **state)
{
	char *target = NULL;

	start_program(now());
	append("10000000 10 name\n");
	must(asprintf(&target, "%s.target", map_of(pid)));
	must(rename(map_of(pid), target));
	must(symlink(target, map_of(pid)));
	expect_name(0, "");
	must(unlink(map_of(pid)));
	must(mkfifo(map_of(pid), 0644));
	expect_name(0, "");
	must(rename(target, map_of(pid)));
	free(target);
	expect_name(0, "name+0");
	must(truncate(map_of(pid), 1LL << 40));
	expect_name(0, "");
}

static void a_much_used_address_keeps_its_last_name(void **state)
{
	FILE *file = fopen(map_of(pid), "w");

	start_program(now());
	for (int i = 1; i <= 100000; i++)
		fprintf(file, "10000000 10 version %d\n%llx 10 function %d\n", i, CODE + 16ULL * i, i);
	fclose(file);
	usleep(WHILE_US);
	expect_name(0, "version 100000+0");
	expect_name(16 * 777 + 1, "function 777+1");
}

#define CASE(name)	cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		CASE(lines_as_runtimes_write_them),
		CASE(a_long_name_is_cut_and_hides_no_line),
		CASE(the_map_may_come_late_and_grow),
		CASE(a_half_written_line_gives_no_name),
		CASE(a_later_line_replaces_an_earlier_one),
		CASE(a_late_reader_gives_no_name_from_the_wrong_time),
		CASE(a_much_later_line_names_only_later_records),
		CASE(a_branch_from_before_a_wait_is_not_renamed),
		CASE(a_line_may_come_just_after_its_code_ran),
		CASE(an_earlier_process_gives_no_names),
		CASE(an_earlier_program_gives_no_names),
		CASE(a_child_has_its_parents_names_and_its_own),
		CASE(the_process_may_have_gone),
		CASE(only_a_plain_file_of_bounded_size_is_read),
		CASE(a_much_used_address_keeps_its_last_name),
	};

	return run_cases(cases, argc, argv);
}
