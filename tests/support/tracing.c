// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "tracing.h"

void expect_refusal(long result, int error, const char *call, const char *file, int line)
{
	int got = errno;

	if (result >= 0)
		fail_at(file, line, "%s succeeded, expected %s", call, strerrorname_np(error));
	if (got != error)
		fail_at(file, line, "%s gave %s (%s), expected %s", call, strerrorname_np(got),
			rawpmu_error(), strerrorname_np(error));
}

struct rawpmu *open_context(void)
{
	struct rawpmu *pmu = rawpmu_open();

	require(pmu, "rawpmu_open: %s", rawpmu_error());
	return pmu;
}

void start_tracer(struct tracer *tracer)
{
	tracer->pmu = open_context();
	tracer->config.size = sizeof(tracer->config);
	if (IS_ARM64)
		tracer->config.flags |= RAWPMU_TRACE_NO_BRANCHES;
	succeeds(rawpmu_trace(tracer->pmu, &tracer->config));
}

void choose_entries(struct tracer *tracer, int nr)
{
	tracer->config.flags |= RAWPMU_TRACE_NO_EXIT;
	succeeds(rawpmu_choose_syscall(&tracer->config, RAWPMU_ABI_NATIVE, nr));
}

const struct rawpmu_record *next_record(struct tracer *tracer)
{
	const struct rawpmu_record *record;
	int got = rawpmu_read(tracer->pmu, &record, PATIENCE_SECONDS * 500);

	require(got >= 0, "waiting for record %lu: %s", tracer->next_seq, rawpmu_error());
	if (!got)
		return NULL;
	require(record->seq == tracer->next_seq, "seq is %llu, expected %lu", record->seq,
		tracer->next_seq);
	tracer->next_seq++;
	if (tracer->config.filter & RAWPMU_BRANCH_KERNEL)
		return record;
	for (unsigned int i = 0; i < record->nr_branches; i++) {
		const struct rawpmu_branch *branch = &rawpmu_branches(record)[i];

		require(!((branch->from | branch->to) >> 63), "a kernel address: %#llx>%#llx",
			branch->from, branch->to);
	}
	return record;
}

const struct rawpmu_record *expect_record(struct tracer *tracer, int type)
{
	const struct rawpmu_record *record = next_record(tracer);

	require(record, "the records end before one of type %d", type);
	require(record->type == type, "record %llu has type %u, expected %d", record->seq,
		record->type, type);
	return record;
}

const struct rawpmu_record *skip_to_record(struct tracer *tracer, int type)
{
	const struct rawpmu_record *record;

	do {
		record = next_record(tracer);
		require(record, "the records end before one of type %d", type);
	} while (record->type != type);
	return record;
}

void expect_end(const struct rawpmu_record *record, pid_t tid, int reason, int status)
{
	assert_int_equal(record->type, RAWPMU_RECORD_END);
	assert_int_equal(record->tid, tid);
	assert_int_equal(record->end.reason, reason);
	assert_int_equal(record->end.status, status);
}

pid_t start_traced_child(struct tracer *tracer, void (*body)(void), unsigned int flags)
{
	int gate[2];
	char byte;
	pid_t pid;

	must(pipe(gate));
	pid = fork();
	must(pid);
	if (!pid) {
		close(tracer->pmu->fd);
		must(read(gate[0], &byte, 1));
		body();
		_exit(0);
	}
	succeeds(rawpmu_attach(tracer->pmu, pid, flags));
	must(write(gate[1], "", 1));
	close(gate[0]);
	close(gate[1]);
	return pid;
}

int trace_me(void *unused)
{
	return (int)ptrace(PTRACE_TRACEME, 0, unused, unused);
}

const struct known_run *known_expectation(const char *name)
{
	static struct { const char *name; struct known_run run; } cache[8];
	size_t i = 0;

	while (cache[i].name && strcmp(cache[i].name, name) != 0)
		require(++i < ARRAY_SIZE(cache), "too many known programs");
	if (!cache[i].name) {
		cache[i].name = name;
		known_load(&cache[i].run, built("tests/fixtures/known/%s.expect", name));
	}
	return &cache[i].run;
}

void start_known(struct known_trace *trace, const char *name)
{
	char *argv[2] = {};

	trace->run = known_expectation(name);
	trace->rules.stack = hardware_depth() ?: 1;
	trace->rules.empty = !hardware_depth();
	trace->rules.two_slots = IS_POWER;
	trace->rules.wrong_path = is_amd();
	require(known_start(&trace->verifier, trace->run, &trace->rules), "%s",
		trace->verifier.error);
	start_tracer(&trace->tracer);
	argv[0] = trace->path ? (char *)trace->path : built("tests/fixtures/known/%s", name);
	trace->pid = rawpmu_spawn(trace->tracer.pmu, argv, trace->prepare, NULL);
	succeeds(trace->pid);
}

static void convert(const struct rawpmu_record *record, struct known_record *out)
{
	switch (record->type) {
	case RAWPMU_RECORD_ENTER:
		out->type = KNOWN_ENTER;
		break;
	case RAWPMU_RECORD_EXIT:
		out->type = KNOWN_EXIT;
		break;
	case RAWPMU_RECORD_EXEC:
		out->type = KNOWN_EXEC;
		break;
	default:
		expect_end(record, (pid_t)record->pid, RAWPMU_END_EXIT, 0);
		out->type = KNOWN_END;
	}
	out->name = NULL;
	out->nr = record->syscall.nr;
	out->ret = record->syscall.ret;
	out->ip = record->ip;
	memcpy(out->args, record->syscall.args, sizeof(out->args));
	out->gap = record->flags & RAWPMU_FLAG_GAP;
	out->overrun = record->flags & RAWPMU_FLAG_OVERRUN;
	out->fresh = record->fresh;
	out->nr_branches = record->nr_branches;
	assert_in_range(record->nr_branches, 0, RAWPMU_MAX_DEPTH);
	for (unsigned int i = 0; i < record->nr_branches; i++) {
		out->branches[i].from = rawpmu_branches(record)[i].from;
		out->branches[i].to = rawpmu_branches(record)[i].to;
	}
}

/* The kernel's own code, which only tracers see, for a sleep that it will resume. */
#define ERESTART_RESTARTBLOCK	516

/* Passes over the restarts of a sleep, and returns the exit that ends it. */
static const struct rawpmu_record *skip_restarts(struct tracer *tracer,
						 const struct rawpmu_record *record)
{
	while (record->type == RAWPMU_RECORD_EXIT &&
	       record->syscall.ret == -ERESTART_RESTARTBLOCK) {
		record = expect_record(tracer, RAWPMU_RECORD_ENTER);
		assert_int_equal(record->syscall.nr, SYS_restart_syscall);
		record = expect_record(tracer, RAWPMU_RECORD_EXIT);
	}
	return record;
}

const struct rawpmu_record *step_known(struct known_trace *trace)
{
	const struct rawpmu_record *record = next_record(&trace->tracer);
	struct known_record converted;

	if (!record)
		return NULL;
	assert_int_equal(record->pid, trace->pid);
	assert_int_equal(record->tid, trace->pid);
	if (trace->may_freeze)
		record = skip_restarts(&trace->tracer, record);
	convert(record, &converted);
	if (trace->may_freeze && converted.type == KNOWN_EXIT &&
	    converted.nr == SYS_restart_syscall)
		converted.nr = SYS_nanosleep;
	require(known_verify(&trace->verifier, &converted),
		"-j %s, seq %llu, type %u, flags %#x, CPU %u, %s",
		trace->rules.filter ? trace->rules.filter : "any", record->seq, record->type,
		record->flags, record->cpu, trace->verifier.error);
	if (record->type == RAWPMU_RECORD_ENTER)
		assert_int_equal(record->syscall.abi == RAWPMU_ABI_I386 ? 32 : 64,
				 trace->run->syscalls[trace->verifier.next_syscall - 1].abi);
	trace->migrations += record->seq && record->cpu != trace->cpu;
	trace->cpu = record->cpu;
	return record;
}

void finish_known(struct known_trace *trace)
{
	int status;

	while (step_known(trace))
		;
	require(known_finish(&trace->verifier), "%s", trace->verifier.error);
	if (!trace->reaped) {
		must(wait4(trace->pid, &status, 0, &trace->usage));
		assert_int_equal(status, 0);
	}
	rawpmu_close(trace->tracer.pmu);
}

void trace_known(struct known_trace *trace, const char *name)
{
	start_known(trace, name);
	finish_known(trace);
}
