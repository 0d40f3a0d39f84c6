// SPDX-License-Identifier: GPL-2.0
/* Each filter gives the branches that perf means by its name. */
#include <stdio.h>
#include <stdlib.h>

#include "tracing.h"

#define CALLS (RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL)

static void trace_filtered(const char *name, unsigned int filter, const char *program)
{
	trace_known(&(struct known_trace){ .tracer.config.filter = filter, .rules.filter = name },
		    program);
}

/* The long tier names a longer program. */
static void each_kind(void)
{
	const char *program = getenv("PROGRAM") ?: "small";

	trace_filtered("any,u", RAWPMU_BRANCH_ANY | RAWPMU_BRANCH_USER, program);
	trace_filtered("any_call", CALLS, program);
	trace_filtered("any_ret", RAWPMU_BRANCH_RETURN, program);
	trace_filtered("ind_call", RAWPMU_BRANCH_IND_CALL, program);
	trace_filtered("ind_jmp", RAWPMU_BRANCH_IND_JUMP, program);
	trace_filtered("call", RAWPMU_BRANCH_CALL, program);
	trace_filtered("cond", RAWPMU_BRANCH_COND, program);
	trace_filtered("any_call,any_ret", CALLS | RAWPMU_BRANCH_RETURN, program);
}

static void open_calls(void)
{
	struct rawpmu_trace_config config = {
		.size = sizeof(config), .filter = RAWPMU_BRANCH_CALL_STACK
	};

	if (is_amd()) {
		refused(rawpmu_trace(open_context(), &config), EOPNOTSUPP);
		require(strstr(rawpmu_error(), "call_stack"), "not named: %s", rawpmu_error());
	} else if (!claim_binds_perf()) {
		/* A takeover would not show in this mode, and nothing can prevent one. */
		refused(rawpmu_trace(open_context(), &config), EOPNOTSUPP);
	} else {
		trace_filtered("call_stack", RAWPMU_BRANCH_CALL_STACK, "known");
	}
}

static void trace_other_call_stack(void)
{
	trace_filtered("call_stack", RAWPMU_BRANCH_CALL_STACK, "other");
}

static void trace_other_conditionals(void)
{
	trace_filtered("cond", RAWPMU_BRANCH_COND, "other");
}

static void different_filters_at_once(void)
{
	bool stacks = !is_amd() && claim_binds_perf();
	pid_t first = start_child(trace_other_conditionals);
	pid_t second = start_child(stacks ? trace_other_call_stack : trace_other_conditionals);

	if (stacks)
		trace_filtered("call_stack", RAWPMU_BRANCH_CALL_STACK, "spin");
	else
		trace_filtered("any_call", CALLS, "spin");
	expect_exit(first, 0);
	expect_exit(second, 0);
}

/* The list is in order of address, so the next symbol ends the function. */
static void find_kernel_function(const char *name, uint64_t *start, uint64_t *end)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[512];

	assert_non_null(file);
	*start = *end = 0;
	while (*end <= *start && fgets(line, sizeof(line), file)) {
		if (*start)
			*end = strtoull(line, NULL, 16);
		else if (!strcmp(line + strlen("ffffffff81000000 T "), name))
			*start = strtoull(line, NULL, 16);
	}
	fclose(file);
	require(*end > *start, "kallsyms lacks %s", name);
}

/* It fails for the policy, before it calls anything. */
static void fail_a_syscall(void)
{
	hop_syscall(SYS_sched_get_priority_max, -1, 0, 0);
}

static void kernel_branches_out_of_a_failure(void)
{
	struct tracer tracer = { .config.filter = RAWPMU_BRANCH_KERNEL };
	const struct rawpmu_record *record;
	unsigned int inside = 0;
	uint64_t start, end;

	/* Wrong-path entries can take all the room that the way to the probe leaves. */
	if (is_amd())
		tracer.config.filter |= RAWPMU_BRANCH_RETURN;
	find_kernel_function("__x64_sys_sched_get_priority_max\n", &start, &end);
	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_X86_64,
				       SYS_sched_get_priority_max));
	start_tracer(&tracer);
	/* An interrupt on the way out would fill the history with its own branches. */
	for (int attempt = 0; attempt < 5 && !inside; attempt++) {
		expect_exit(start_traced_child(&tracer, fail_a_syscall, 0), 0);
		record = skip_to_record(&tracer, RAWPMU_RECORD_EXIT);
		assert_int_equal(record->syscall.ret, -EINVAL);
		for (unsigned int i = 0; i < record->nr_branches; i++) {
			const struct rawpmu_branch *branch = &rawpmu_branches(record)[i];

			require(branch->to >> 63, "a user branch, to %#llx", branch->to);
			inside += branch->from >= start && branch->from < end;
		}
	}
	require(inside, "none of %u branches leaves the syscall's function", record->nr_branches);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(each_kind),
		isolated_test(open_calls),
		isolated_test(kernel_branches_out_of_a_failure),
		isolated_test(different_filters_at_once),
	};

	return run_cases(cases, argc, argv);
}
