// SPDX-License-Identifier: GPL-2.0
/* Folded stacks for flame graphs: a line such as "ls;main;open;openat 12" for each distinct stack. */
#include <string.h>

#include "common/message.h"
#include "common/output.h"
#include "print/history-cache.h"
#include "print/syscall-signatures.h"
#include "report/export-args.h"
#include "report/export-stack.h"
#include "report/export-threads.h"
#include "report/export.h"
#include "report/tally.h"

#define OTHER_STACKS	"[other stacks]"

static struct {
	FILE *file;
	const struct rawpmu_file_info *info;
	const struct export_options *options;
	struct tally stacks;
	uint64_t nr_lost;
	bool is_full;
} folded;

/* Readers take a line that starts with # for a comment, and trim blanks. */
static char *put_root(char *text, const struct whole_call *call)
{
	const char *name = call->names.process;

	if (!*name)
		return stpcpy(put_unsigned(stpcpy(text, "[pid "), call->first->pid), "]");
	if (*name == '#' || *name == ' ')
		text = stpcpy(text, *name++ == '#' ? "\\x23" : "\\x20");
	return put_frame_name(text, name);
}

static char *put_cached_stack(char *text, const struct whole_call *call)
{
	const struct rawpmu_record *record = call->first;
	struct history_key key = { call->history_id, (uint64_t)call->places->ip->id << 16 | record->flags };
	size_t size;
	const char *cached = history_cache_find(key, &size);
	char *end;

	if (cached)
		return mempcpy(text, cached, size);
	end = put_stack(text, record, call->places, folded.info);
	history_cache_add(key, text, end - text);
	return end;
}

/* They end in a quote or a mark, so no reader takes a number in them for the weight. */
static char *put_arguments_frame(char *text, const struct whole_call *call)
{
	struct record_args args;

	find_call_args(&args, call);
	if (!args.present)
		return text;
	*text++ = ';';
	return escape_semicolons(text, put_named_arguments(text, &args));
}

static void add_call(const struct whole_call *call)
{
	static char line[2 * FRAME_TEXT_SIZE + STACK_TEXT_SIZE + ARGUMENTS_TEXT_SIZE];
	int64_t weight = folded.options->by_time ? call->duration_ns : 1;
	struct tallied *stack;
	char *end;

	/* A child's return from fork() is no second call. */
	if (call->first->type != RAWPMU_RECORD_ENTER || weight <= 0)
		return;
	end = stpcpy(put_cached_stack(stpcpy(put_root(line, call), ";"), call), ";");
	end = put_syscall_name(end, syscall_signature(&call->first->syscall));
	if (folded.options->has_arguments)
		end = put_arguments_frame(end, call);

	stack = tally_add(&folded.stacks, line, end - line, false);
	if (!stack) {
		stack = tally_add(&folded.stacks, OTHER_STACKS, strlen(OTHER_STACKS), true);
		folded.is_full = true;
	}
	stack->count += weight - 1;
}

static void folded_open(const char *path, const struct rawpmu_file_info *info,
			const struct export_options *options)
{
	static const struct thread_handler handler = { .call = add_call };

	if (options->by_time && info->flags & RAWPMU_TRACE_NO_EXIT)
		die("--weight time needs the exits of syscalls, and this trace was made with --no-exit");
	memset(&folded, 0, sizeof(folded));
	folded.file = output_open(path, -1);
	folded.info = info;
	folded.options = options;
	threads_begin(&handler, info);
}

static bool folded_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		       bool is_chosen)
{
	if (record->type == RAWPMU_RECORD_LOST)
		folded.nr_lost += record->lost.count;
	threads_add(record, places, is_chosen);
	return true;
}

static bool folded_close(void)
{
	threads_end();
	output_begin();
	for (size_t i = 0; i < folded.stacks.count; i++) {
		const struct tallied *stack = folded.stacks.all[i];
		char *text = output_reserve(folded.file, stack->size + 1 + DECIMAL_SIZE + 1);

		text = stpcpy(mempcpy(text, stack->key, stack->size), " ");
		output_commit(folded.file, stpcpy(put_unsigned(text, stack->count), "\n"));
		output_end_record();
	}
	tally_free(&folded.stacks);
	/* The format has no place for either. */
	if (folded.nr_lost)
		note("the trace lost %llu records, so the weights are too low",
		     (unsigned long long)folded.nr_lost);
	if (folded.is_full)
		note("there are too many distinct stacks, so the later ones count as " OTHER_STACKS);
	return output_close();
}

const struct exporter folded_exporter = { "folded", folded_open, folded_add, folded_close };
