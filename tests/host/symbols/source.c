// SPDX-License-Identifier: GPL-2.0
/*
 * One loop reads from each kind of source. With MODULE set, which needs the
 * guest, the live source is the module. Otherwise it is stepping.
 */
#include <fcntl.h>
#include <poll.h>
#include <rawpmu-source.h>
#include <rawpmu-syscalls.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "harness.h"

/* The syscalls of tests/fixtures/symbols/remap.c. */
#define REMAP_CALLS	"open mmap open mmap getppid munmap getppid exit "

struct seen {
	char calls[256];
	int nr_maps;
	bool ran_alpha, ran_beta;
	struct rawpmu_end end;
	const struct rawpmu_place *last_ip;
	uint64_t last_id;
	int nr_repeats;		/* of a history's number */
};

static struct rawpmu_source *open_live(struct rawpmu_trace_config *config, unsigned int flags)
{
	return getenv("MODULE") ? rawpmu_source_open_module(config, flags) :
				  rawpmu_source_open_step(config, flags);
}

static struct rawpmu_source *opened(struct rawpmu_source *source)
{
	require(source, "%s", rawpmu_error());
	return source;
}

static void see_entry(struct seen *seen, const struct rawpmu_record *record,
		      const struct rawpmu_places *places)
{
	size_t length = strlen(seen->calls);

	snprintf(seen->calls + length, sizeof(seen->calls) - length, "%s ",
		 rawpmu_syscall_name(record->syscall.abi, record->syscall.nr));
	if (!places)
		return;
	seen->last_ip = places->ip;
	for (int i = 0; i < record->nr_branches; i++) {
		const char *function = places->branches[i].to->symbol ?: "";

		seen->ran_alpha |= !strcmp(function, "alpha");
		seen->ran_beta |= !strcmp(function, "beta");
	}
}

/* Numbers count up from 1, and one that comes again stands for the same history. */
static void see_history(struct seen *seen, uint64_t id, const struct rawpmu_record *record,
			const struct rawpmu_places *places)
{
	static struct history {
		struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
		struct rawpmu_branch_places places[RAWPMU_MAX_DEPTH];
	} histories[256];
	struct history its = {};

	assert_int_equal(!id, !record->nr_branches);
	assert_in_range(id, 0, seen->last_id + 1);
	assert_in_range(id, 0, 255);
	memcpy(its.branches, rawpmu_branches(record), record->nr_branches * sizeof(*its.branches));
	if (places)
		memcpy(its.places, places->branches, record->nr_branches * sizeof(*its.places));
	if (id > seen->last_id) {
		histories[id] = its;
		seen->last_id = id;
	} else if (id) {
		assert_memory_equal(&histories[id], &its, sizeof(its));
		seen->nr_repeats++;
	}
}

/* Unless the writer is NULL, the records go there too. */
static struct seen read_all(struct rawpmu_source *source, struct rawpmu_file_writer *writer)
{
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	struct seen seen = { .end.reason = UINT32_MAX };
	int got;

	while ((got = rawpmu_source_read(source, &record, &places, -1)) > 0) {
		if (record->type == RAWPMU_RECORD_ENTER)
			see_entry(&seen, record, places);
		if (record->type == RAWPMU_RECORD_END)
			seen.end = record->end;
		seen.nr_maps += record->type == RAWPMU_RECORD_MAP;
		see_history(&seen, rawpmu_source_history_id(source), record, places);
		if (writer)
			must(rawpmu_file_append(writer, record, places,
						rawpmu_source_history_id(source)));
	}
	require(!got, "%s", rawpmu_error());
	return seen;
}

static pid_t spawn_remap(struct rawpmu_source *source)
{
	pid_t child;

	must(chdir(built("tests/fixtures/symbols")));
	child = rawpmu_source_spawn(source, (char *[]){ "./remap", NULL }, NULL, NULL);
	require(child > 0, "%s", rawpmu_error());
	return child;
}

static void expect_remap(struct rawpmu_source *source, struct seen seen)
{
	assert_string_equal(seen.calls, REMAP_CALLS);
	assert_true(seen.ran_alpha && seen.ran_beta);
	/* An exit has its entry's history. The first two calls may come before any branch. */
	assert_true(seen.nr_repeats >= 5);
	assert_int_equal(seen.end.reason, RAWPMU_END_EXIT);
	assert_int_equal(rawpmu_source_get_info(source)->depth, 16);

	/* Places outlast a stop. */
	rawpmu_source_stop(source);
	require(seen.last_ip, "no entry had places");
	assert_string_equal(basename(seen.last_ip->object->path), "remap");
	assert_string_equal(basename(seen.last_ip->source ?: "none"), "raw-syscall.h");
	assert_int_equal(rawpmu_source_fd(source), -1);
	assert_null(rawpmu_source_context(source));
	rawpmu_source_close(source);
}

static void a_file_gives_what_the_live_source_gave(void)
{
	struct rawpmu_trace_config config = { .size = sizeof(config), .depth = 16 };
	struct rawpmu_source *source = opened(open_live(&config, RAWPMU_SOURCE_LINES));
	FILE *stream = fdopen(memfd_create("trace", 0), "w+");
	struct rawpmu_file_writer *writer = rawpmu_file_create(stream, rawpmu_source_get_info(source));
	pid_t child = spawn_remap(source);
	struct seen seen = read_all(source, writer);

	assert_int_equal(config.filter, RAWPMU_BRANCH_ANY | RAWPMU_BRANCH_USER);
	assert_int_equal(!rawpmu_source_context(source), !getenv("MODULE"));
	must(rawpmu_file_finish(writer, true));
	expect_remap(source, seen);
	expect_exit(child, 0);

	rewind(stream);
	source = opened(rawpmu_source_open_file(stream, RAWPMU_SOURCE_LINES));
	assert_int_equal(rawpmu_source_attach(source, getppid()), -1);
	assert_int_equal(errno, EINVAL);
	expect_remap(source, read_all(source, NULL));

	rewind(stream);
	source = opened(rawpmu_source_open_file(stream, RAWPMU_SOURCE_NO_PLACES));
	seen = read_all(source, NULL);
	assert_string_equal(seen.calls, REMAP_CALLS);
	assert_null(seen.last_ip);
	rawpmu_source_close(source);
	fclose(stream);
}

static void chosen_calls_come_without_places(void)
{
	struct rawpmu_trace_config config = { .size = sizeof(config) };
	struct rawpmu_source *source;
	struct seen seen;
	pid_t child;

	must(rawpmu_choose_syscall_list(&config, "munmap,open"));
	source = opened(open_live(&config, RAWPMU_SOURCE_NO_PLACES));
	child = spawn_remap(source);
	seen = read_all(source, NULL);
	assert_string_equal(seen.calls, "open open munmap ");
	assert_null(seen.last_ip);
	assert_int_equal(seen.nr_maps, 0);
	/* Each exit has its entry's history. */
	assert_in_range(seen.nr_repeats, 3, 4);
	rawpmu_source_close(source);
	expect_exit(child, 0);
}

static void sleep_for_ever(void)
{
	for (;;)
		pause();
}

static void attaches_waits_and_detaches(void)
{
	pid_t child = start_child(sleep_for_ever);
	struct rawpmu_source *source = opened(open_live(NULL, 0));
	struct pollfd readable = { .fd = rawpmu_source_fd(source), .events = POLLIN };
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;

	wait_until(is_in_syscall(child, SYS_pause));
	must(rawpmu_source_attach(source, child));
	while (rawpmu_source_read(source, &record, &places, 50) > 0)
		assert_int_equal(record->pid, child);
	assert_int_equal(errno, EAGAIN);

	must(rawpmu_source_detach(source));
	assert_int_equal(poll(&readable, 1, -1), 1);
	assert_int_equal(read_all(source, NULL).end.reason, RAWPMU_END_DETACHED);
	rawpmu_source_close(source);
	must(kill(child, SIGTERM));
	expect_killed(child, SIGTERM);
}

static void a_stop_lets_the_command_finish(void)
{
	struct rawpmu_trace_config config = { .size = sizeof(config), .ring_size = 4096 };
	struct rawpmu_source *source = opened(open_live(&config, 0));
	pid_t child = spawn_remap(source);

	rawpmu_source_stop(source);
	expect_exit(child, 0);
	assert_string_equal(read_all(source, NULL).calls, "");
	assert_int_equal(rawpmu_source_detach(source), -1);
	assert_int_equal(errno, EINVAL);
	rawpmu_source_close(source);
}

static void takes_a_newer_callers_configuration(void)
{
	struct {
		struct rawpmu_trace_config config;
		uint64_t newer, beyond;
	} grown = { { .size = sizeof(grown) - sizeof(grown.beyond) }, .beyond = 7 };

	rawpmu_source_close(opened(open_live(&grown.config, 0)));
	assert_int_equal(grown.config.size, sizeof(grown) - sizeof(grown.beyond));
	assert_int_not_equal(grown.config.depth, 0);
	assert_int_equal(grown.beyond, 7);

	grown.newer = 1;
	assert_null(open_live(&grown.config, 0));
	assert_int_equal(errno, E2BIG);
	grown.config.size = 100000;
	assert_null(open_live(&grown.config, 0));
	assert_int_equal(errno, EINVAL);
	grown.config.size = 24;
	assert_null(open_live(&grown.config, 0));
	assert_int_equal(errno, EINVAL);
	assert_null(open_live(NULL, RAWPMU_SOURCE_LINES | RAWPMU_SOURCE_NO_PLACES));
	assert_int_equal(errno, EINVAL);
}

/* A loop that reads again after EAGAIN would otherwise never end. */
static void a_file_never_asks_for_another_try(void)
{
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	struct rawpmu_source *source;
	FILE *in, *out;
	int ends[2];

	must(pipe2(ends, O_NONBLOCK));
	in = fdopen(ends[0], "r");
	out = fdopen(ends[1], "w");
	must(rawpmu_file_finish(rawpmu_file_create(out, &(struct rawpmu_file_info){}), false));
	fflush(out);
	source = opened(rawpmu_source_open_file(in, 0));
	assert_int_equal(rawpmu_source_read(source, &record, &places, 0), -1);
	assert_int_equal(errno, EIO);
	rawpmu_source_close(source);
	fclose(in);
	fclose(out);
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		isolated_test(a_file_gives_what_the_live_source_gave),
		isolated_test(chosen_calls_come_without_places),
		isolated_test(attaches_waits_and_detaches),
		isolated_test(a_stop_lets_the_command_finish),
		isolated_test(takes_a_newer_callers_configuration),
		isolated_test(a_file_never_asks_for_another_try),
	};

	return run_cases(cases, argc, argv);
}
