/* SPDX-License-Identifier: GPL-2.0 */
/* The options that trace and record share. */
#ifndef TRACE_OPTIONS_H
#define STEP_OPTION	{ OPTION_STEP, "step", NULL, "record in software: slower, but needs no module or PMU" }

#define TRACE_OPTIONS_H

#include "events/event-options.h"
#include "trace/tracer.h"

enum {
	OPTION_COUNT = OPTION_LONG_ONLY,
	OPTION_DEPTH,
	OPTION_DROP,
	OPTION_EXCLUSIVE,
	OPTION_NO_ARGS,
	OPTION_NO_EXIT,
	OPTION_RING_SIZE,
	OPTION_STEP,
	OPTION_TIMING,
	OPTION_TREE,
	OPTION_OWN,	/* the first that is free for a command */
};

#define TRACE_OPTIONS \
	{ 'e', "syscalls", "LIST", "only these syscalls, by name or number" }, \
	{ 'j', "filter", "LIST", "only these branches (default: any,u)" }, \
	{ OPTION_DEPTH, "depth", "N", "at most N branches in a history; 0 for none" }, \
	{ OPTION_TIMING, "timing", NULL, "add mispredictions and cycles" }, \
	LINES_OPTION, \
	{ OPTION_COUNT, "count", "EVENTS", "add the thread's counts since its last record" }, \
	{ OPTION_NO_ARGS, "no-args", NULL, "do not capture paths, socket addresses or argv" }, \
	{ OPTION_NO_EXIT, "no-exit", NULL, "leave out syscall exits, and so results" }, \
	{ 'p', "pid", "PID,...", "attach to running processes; Ctrl-C detaches" }, \
	{ OPTION_TREE, "tree", NULL, "with -p, also the descendants that exist already" }, \
	{ 'G', "cgroup", "CGROUP", "all that is in this cgroup or below, until Ctrl-C" }, \
	{ 'a', "all", NULL, "the whole machine, with --drop, until Ctrl-C" }, \
	USER_OPTION, \
	STEP_OPTION, \
	{ OPTION_EXCLUSIVE, "exclusive", NULL, "keep perf from taking the recorder" }, \
	{ OPTION_DROP, "drop", NULL, "drop records rather than make threads wait" }, \
	{ OPTION_RING_SIZE, "ring-size", "BYTES", "a power of two from 4K to 64M (1M; 16M with -a)" }, \
	EVENTS_FILE_OPTION

/* Takes -o too, which each command describes itself. */
void take_trace_option(struct trace_request *request, int key);

/* After the last option. */
void take_trace_target(struct trace_request *request, char **operands);

#endif /* TRACE_OPTIONS_H */
