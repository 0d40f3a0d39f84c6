// SPDX-License-Identifier: GPL-2.0
/*
 * Fails one allocation or user copy at a time, with the kernel's fault injection.
 *
 * Its fail-nth would miss the module's workers, so this uses the "space" setting, a
 * budget of bytes. Each call subtracts its size, and the call that would use it up
 * fails. The remainder then gives the budget at which the call before it fails, so
 * a sweep goes from the last call to the first.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "faults.h"
#include "seeded.h"
#include "untouched.h"

/* Only calls from here fail. The debug kernel has loaded no other module. */
#define MODULES_START	"0xffffffffa0000000"
#define MODULES_END	"0xffffffffff000000"

#define FEW		4
#define MAX_SWEEPS	8

static struct injector {
	const char *name;
	int error;
	bool is_set_up;
} injectors[NR_FAULT_KINDS] = {
	[FAULT_SLAB] = { "failslab", ENOMEM },
	[FAULT_PAGE] = { "fail_page_alloc", ENOMEM },
	[FAULT_COPY] = { "fail_usercopy", EFAULT },
};

static const char *knob(const struct injector *injector, const char *name)
{
	static char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", injector->name, name);
	return path;
}

static void set_up(struct injector *injector)
{
	write_text(knob(injector, "times"), "0");
	write_text(knob(injector, "verbose"), "0");
	write_text(knob(injector, "require-start"), MODULES_START);
	write_text(knob(injector, "require-end"), MODULES_END);
	write_text(knob(injector, "probability"), "100");
	if (injector != &injectors[FAULT_COPY])
		write_text(knob(injector, "ignore-gfp-wait"), "N");
	if (injector == &injectors[FAULT_PAGE])
		write_text(knob(injector, "min-order"), "0");
	injector->is_set_up = true;
}

static int space_left(const struct injector *injector)
{
	return (int)read_number(knob(injector, "space"));
}

static void arm(const struct injector *injector, int space)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", space);
	write_text(knob(injector, "space"), text);
	write_text(knob(injector, "times"), "1");
}

/* Returns whether the fault happened. */
static bool disarm(const struct injector *injector)
{
	if (!read_number(knob(injector, "times")))
		return true;
	write_text(knob(injector, "times"), "0");
	return false;
}

static void prepare(const struct operation *operation)
{
	/* The case's time limit is for each attempt. */
	alarm(PATIENCE_SECONDS);
	if (operation->prepare)
		operation->prepare();
}

static void finish(const struct operation *operation)
{
	if (operation->finish)
		operation->finish();
}

/* Finds the space that each kind uses without a fault. */
static void measure(const struct operation *operation, int *spaces)
{
	prepare(operation);
	for (int kind = 0; kind < NR_FAULT_KINDS; kind++) {
		if (!injectors[kind].is_set_up)
			set_up(&injectors[kind]);
		arm(&injectors[kind], INT_MAX);
	}
	require(operation->attempt() >= 0, "%s: %s", operation->name, strerror(errno));
	for (int kind = 0; kind < NR_FAULT_KINDS; kind++) {
		disarm(&injectors[kind]);
		spaces[kind] = INT_MAX - space_left(&injectors[kind]);
	}
	finish(operation);
}

struct sweep {
	const struct operation *operation;
	const struct injector *injector;
	unsigned int faults, failures;
};

/* Returns the space that reaches the call before the one that failed. */
static int try_with_fault(struct sweep *sweep, int space)
{
	const struct operation *operation = sweep->operation;
	const struct injector *injector = sweep->injector;
	struct module_state before = {};
	const char *change = NULL;
	bool happened;
	int error;

	prepare(operation);
	if (!operation->is_loading)
		before = read_module_state();
	arm(injector, space);
	error = operation->attempt() < 0 ? errno : 0;
	happened = disarm(injector);
	sweep->faults += happened;
	sweep->failures += !!error;

	require(!error || (happened && error == injector->error), "%s, %s at %d: %s",
		operation->name, injector->name, space, strerror(error));
	if (error) {
		if (!operation->is_loading)
			change = module_change(&before);
		require(!change, "%s, %s at %d: failed, but changed %s", operation->name,
			injector->name, space, change);
		require(operation->attempt() >= 0, "%s, again after %s at %d: %s", operation->name,
			injector->name, space, strerror(errno));
	}
	finish(operation);
	return space - space_left(injector);
}

/* Sweeps backward from a random call, until a fault fails the attempt. */
static void try_a_few(struct sweep *sweep, int all_space)
{
	int space = 1 + (int)any_below(all_space);

	for (int i = 0; i < FEW && space > 0 && !sweep->failures; i++)
		space = try_with_fault(sweep, space);
}

static bool has_met_all(const struct sweep *sweep, enum fault_kind kind)
{
	const struct operation *operation = sweep->operation;

	return sweep->failures >= operation->failures[kind] &&
	       (kind != FAULT_SLAB || !operation->has_met_all || operation->has_met_all());
}

/*
 * The allocators refill their own caches in some attempts only. That shifts the space,
 * so that a sweep can pass over a call. One sweep of several must meet them all.
 */
static void try_all(struct sweep *sweep, enum fault_kind kind, int *spaces)
{
	for (int round = 1;; round++) {
		for (int space = spaces[kind]; space > 0;)
			space = try_with_fault(sweep, space);
		if (has_met_all(sweep, kind))
			return;
		require(round < MAX_SWEEPS, "%s, %s: a fault was never met; %u of %u failures",
			sweep->operation->name, sweep->injector->name, sweep->failures,
			sweep->operation->failures[kind]);
		print_message("  (again)");
		sweep->faults = 0;
		sweep->failures = 0;
		measure(sweep->operation, spaces);
	}
}

void fail_each_step(const struct operation *operation)
{
	bool every = !operation->is_slow || number_from("EVERY_FAULT", 0);
	int spaces[NR_FAULT_KINDS];

	measure(operation, spaces);
	print_message("%-28s", operation->name);
	for (int kind = 0; kind < NR_FAULT_KINDS; kind++) {
		struct sweep sweep = { .operation = operation, .injector = &injectors[kind] };

		if (every)
			try_all(&sweep, kind, spaces);
		else if (kind == FAULT_SLAB)
			try_a_few(&sweep, spaces[kind]);

		/* Most faults that fail nothing are in kmemleak's own allocations. */
		print_message("  %s %u/%u", sweep.injector->name, sweep.failures, sweep.faults);
	}
	print_message("\n");
}

void fail_each_step_of_all(const struct operation *operations, size_t count, bool anchored)
{
	struct anchor anchor = anchored ? drop_anchor() : (struct anchor){};
	struct machine_state before;

	read_machine_state(&before);
	for (size_t i = 0; i < count; i++)
		fail_each_step(&operations[i]);
	expect_machine_state(&before);
	if (anchored)
		raise_anchor(anchor);
}
