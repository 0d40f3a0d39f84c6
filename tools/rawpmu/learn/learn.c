// SPDX-License-Identifier: GPL-2.0
/* rawpmu learn: makes a profile from a run, from trace files and from other profiles. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/message.h"
#include "learn/gather.h"
#include "learn/store.h"
#include "print/read-loop.h"
#include "profile/profile.h"
#include "profile/sensitive.h"
#include "rawpmu-syscalls.h"
#include "trace/options.h"

/* The first byte of a trace file. No text starts with it. */
#define TRACE_FILE_MARK	0x89

static struct {
	struct trace_request request;
	const char *output;
	char **files;
	size_t nr_files;
	struct profile known;
	struct profile learnt;
	struct gatherer gatherer;
	bool has_traces;
	bool is_whole;		/* the run's records came to their end */
} learn;

static void take_options(int argc, char **argv)
{
	learn.files = allocated(calloc(argc, sizeof(*learn.files)));
	while (optind < argc && !learn.request.argv) {
		int before = optind, key = next_option(&learn_command, argc, argv);

		if (key == 'o')
			learn.output = optarg;
		else if (key == 'e')
			sensitive_add_list(optarg);
		else if (key == OPTION_STEP)
			learn.request.step = true;
		else if (key != -1)
			take_run_option(&learn.request.run, key);
		/* getopt passes over a "--", but stops at an operand. */
		else if (optind > before)
			learn.request.argv = argv + optind;
		else
			learn.files[learn.nr_files++] = argv[optind++];
	}
	if (learn.nr_files && !learn.request.argv)
		set_command(learn_command.name, false);
	if (!learn.output)
		usage_error("nowhere to learn to: give -o PROFILE");
	if (learn.nr_files && learn.request.argv)
		usage_error("give files or -- CMD, not both");
	if (!learn.nr_files && !(learn.request.argv && learn.request.argv[0]))
		usage_error("nothing to learn from: give FILE... or -- CMD");
	if (learn.nr_files && (learn.request.step || learn.request.run.user))
		usage_error("%s goes with -- CMD, not with files", learn.request.step ? "--step" : "--user");
}

static bool take_record(const struct rawpmu_record *record, const struct rawpmu_places *places, void *arg)
{
	gather_record(&learn.gatherer, record, places);
	return true;
}

static void learn_trace_file(FILE *file, const char *path)
{
	const struct record_handler handler = { .take = take_record };
	struct rawpmu_source *source = rawpmu_source_open_file(file, 0);

	if (!source)
		die("%s: %s", path, rawpmu_error());
	if (rawpmu_source_abi(source) != RAWPMU_ABI_X86_64)
		die("%s: profiles are for traces from x86-64 only", path);
	learn.has_traces = true;
	gather_begin(&learn.gatherer, rawpmu_source_get_info(source), path);
	if (read_records(source, &handler, NULL) != READ_ALL)
		die("%s: %s", path, rawpmu_error());
	gather_end(&learn.gatherer);
	rawpmu_source_close(source);
}

static void learn_file(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;

	if (!file)
		die("cannot open '%s': %m", path);
	if (ungetc(getc(file), file) == TRACE_FILE_MARK)
		learn_trace_file(file, path);
	else
		profile_add_file(&learn.learnt, file, path);
	if (file != stdin)
		fclose(file);
}

static void begin_run(FILE *file, const struct rawpmu_file_info *info)
{
	learn.has_traces = true;
	gather_begin(&learn.gatherer, info, "the run");
}

static void take_run_record(FILE *file, const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	gather_record(&learn.gatherer, record, places);
}

static void end_run(FILE *file, bool is_whole)
{
	gather_end(&learn.gatherer);
	learn.is_whole = is_whole;
}

static int learn_run(void)
{
	const struct printer printer = { .begin = begin_run, .print = take_run_record, .end = end_run };
	int status;

	learn.request.printer = &printer;
	learn.request.config.filter = GUARD_FILTER;
	status = run_tracer(&learn.request);
	learn.request.printer = NULL;
	if (!learn.is_whole)
		die("the run was not traced to its end, so '%s' stays as it was", learn.output);
	return status;
}

static void add_syscalls(void)
{
	for (int nr = 0; nr < RAWPMU_MAX_SYSCALLS; nr++) {
		struct line key = { .type = LINE_SYSCALL, .number = nr };

		if (!sensitive_was_added(nr))
			continue;
		if (learn.known.nr_lines && !lines_find(&learn.known, &key))
			note("the earlier runs in '%s' were learnt without -e %s: learn them again", learn.output,
			     rawpmu_syscall_name(RAWPMU_ABI_X86_64, nr));
		lines_add(&learn.learnt, &key);
	}
}

static void tell_progress(size_t nr_new)
{
	const struct gatherer *gatherer = &learn.gatherer;
	char calls[128] = "";
	int length = 0;

	if (learn.has_traces)
		length = sprintf(calls, " from %" PRIu64 " sensitive call%s", gatherer->nr_calls,
				 gatherer->nr_calls == 1 ? "" : "s");
	if (gatherer->last_new_call)
		sprintf(calls + length, ", the last at call %" PRIu64, gatherer->last_new_call);
	if (nr_new)
		note("%s: added %zu line%s%s", learn.output, nr_new, nr_new == 1 ? "" : "s", calls);
	else
		note("%s: nothing new%s", learn.output, calls);
}

static int run_learn(int argc, char **argv)
{
	int status = 0;

	take_options(argc, argv);
	store_load(&learn.known, learn.output);
	learn.gatherer = (struct gatherer){ .known = &learn.known, .learnt = &learn.learnt };
	for (size_t i = 0; i < learn.nr_files; i++)
		learn_file(learn.files[i]);
	if (!learn.nr_files)
		status = learn_run();
	add_syscalls();
	tell_progress(store_save(&learn.learnt, learn.output));
	return status;
}

const struct command learn_command = {
	.name = "learn",
	.synopsis = "[OPTION...] -o PROFILE (FILE... | -- CMD...)",
	.summary = "Learn the normal paths to sensitive syscalls, for guard",
	.options = (const struct option_spec[]){
		OUTPUT_OPTION("PROFILE", "the profile, which is added to if it exists"),
		{ 'e', "syscalls", "LIST", "learn these syscalls too, by their x86-64 names" },
		USER_OPTION,
		STEP_OPTION,
		{}
	},
	.notes = "A FILE is from 'rawpmu record', another profile to merge, or - for standard input.\n"
		 "Says whether anything was new. With CMD, exits with its status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_learn,
};
