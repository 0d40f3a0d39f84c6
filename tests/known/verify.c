// SPDX-License-Identifier: GPL-2.0
/* Replays a known program's branches beside its records. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "macros.h"
#include "verify.h"

#define KIND(name)	(1U << KNOWN_##name)
#define ALL_KINDS	((1U << KNOWN_KINDS) - 1)

static const struct {
	const char *name;
	unsigned int kinds;
} filters[] = {
	{ "any", ALL_KINDS },
	{ "any_call", KIND(CALL) | KIND(IND_CALL) },
	{ "any_ret", KIND(RET) },
	{ "ind_call", KIND(IND_CALL) },
	{ "ind_jmp", KIND(IND_JUMP) },
	{ "call", KIND(CALL) },
	{ "cond", KIND(COND) },
	{ "call_stack", KIND(CALL) | KIND(IND_CALL) },
	{ "u", 0 },
};

static bool PRINTF_LIKE(2, 3)
differs(struct known_verifier *v, const char *format, ...)
{
	int used = snprintf(v->error, sizeof(v->error), "after %zu syscalls: ", v->next_syscall);
	va_list ap;

	va_start(ap, format);
	vsnprintf(v->error + used, sizeof(v->error) - used, format, ap);
	va_end(ap);
	return false;
}

static bool listed(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = strstr(list, word); at; at = strstr(at + 1, word))
		if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
			return true;
	return false;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

bool known_start(struct known_verifier *v, const struct known_run *run,
		 const struct known_rules *rules)
{
	const char *filter = rules->filter ? rules->filter : "any";
	size_t understood = 0;

	*v = (struct known_verifier){ .run = run, .rules = *rules };
	if (!rules->stack || rules->stack > KNOWN_DEPTH_MAX)
		return differs(v, "a stack cannot have %u entries", rules->stack);
	if (!rules->depth || rules->depth > rules->stack)
		v->rules.depth = rules->stack;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		if (listed(filter, filters[i].name)) {
			v->kinds |= filters[i].kinds;
			understood += strlen(filters[i].name) + 1;
		}
	}
	if (understood != strlen(filter) + 1)
		return differs(v, "unknown filter in \"%s\"", filter);
	if (!v->kinds)
		v->kinds = ALL_KINDS;
	v->call_stack = listed(filter, "call_stack");
	return true;
}

void known_replay(struct known_verifier *v, const struct known_branch *branch)
{
	v->open_calls += branch->kind == KNOWN_CALL || branch->kind == KNOWN_IND_CALL;
	v->open_calls -= branch->kind == KNOWN_RET;
	v->was_full |= v->call_stack && v->open_calls >= v->rules.stack;

	if (v->call_stack && branch->kind == KNOWN_RET && v->length) {
		memmove(v->history, v->history + 1, --v->length * sizeof(*branch));
	} else if (v->kinds & 1U << branch->kind) {
		/* A call stack that overflows loses its oldest frames for good. */
		v->length = smaller(v->length + 1, v->rules.stack);
		memmove(v->history + 1, v->history, (v->length - 1) * sizeof(*branch));
		v->history[0] = *branch;
		v->new_branches++;
	}
}

/* Returns the next chosen syscall, or NULL having run to the program's end. */
static const struct known_syscall *replay_to_syscall(struct known_verifier *v)
{
	while (v->next_syscall < v->run->nr_syscalls) {
		const struct known_syscall *call = &v->run->syscalls[v->next_syscall++];

		while (v->next_branch < call->branches_before)
			known_replay(v, &v->run->branches[v->next_branch++]);
		v->counts.instructions += call->counts.instructions;
		v->counts.branches += call->counts.branches;
		v->counts.taken += call->counts.taken;
		v->counted_syscalls++;
		if (!v->rules.syscalls || listed(v->rules.syscalls, call->name))
			return call;
	}
	return NULL;
}

static bool verify_length(struct known_verifier *v, const struct known_record *r)
{
	unsigned int full = smaller(v->length, v->rules.depth), least = full;

	/* A call stack that has been full cannot show that it lost nothing. */
	if (r->gap && !v->rules.gaps && !v->was_full)
		return differs(v, "flagged gap");
	if (v->call_stack && !r->gap && r->nr_branches < smaller(v->open_calls, v->rules.depth))
		return differs(v, "%u of %u open calls, and no gap", r->nr_branches, v->open_calls);
	if (r->gap && v->rules.gaps)
		least = 0;
	else if (v->rules.wrong_path && r->overrun)
		least = 1;
	else if (v->rules.wrong_path)
		least = smaller(full, v->previous_length + v->new_branches);
	if (r->nr_branches < least || r->nr_branches > full)
		return differs(v, "%u branches, expected %u", r->nr_branches, full);

	v->gaps += r->gap;
	v->shorter += r->nr_branches < full;
	v->previous_length = r->nr_branches;
	return true;
}

static bool verify_freshness(struct known_verifier *v, const struct known_record *r)
{
	unsigned int fresh = smaller(v->new_branches, r->nr_branches);
	bool overrun = v->new_branches >= v->rules.depth;

	/* A call stack is read whole each time, and may have lost frames if it is full. */
	if (v->call_stack) {
		fresh = r->nr_branches;
		overrun = r->nr_branches == v->rules.depth;
	}
	if (r->fresh != fresh)
		return differs(v, "fresh is %u, expected %u", r->fresh, fresh);
	if (r->gap || (v->rules.wrong_path && r->overrun && v->new_branches))
		return true;
	if (r->overrun != overrun)
		return differs(v, "overrun is %s after %" PRIu64 " new branches",
			       r->overrun ? "set" : "clear", v->new_branches);
	return true;
}

static bool verify_history(struct known_verifier *v, const struct known_record *r)
{
	/* Even a history that may be short must start at the newest branch. */
	for (unsigned int i = 0; i < smaller(r->nr_branches, v->length); i++) {
		const struct known_branch *got = &r->branches[i], *want = &v->history[i];

		if (got->from != want->from || got->to != want->to)
			return differs(v, "branch %u is %#lx>%#lx, expected %s %#lx>%#lx", i,
				       got->from, got->to, known_kind_names[want->kind],
				       want->from, want->to);
	}
	if (!verify_length(v, r) || !verify_freshness(v, r))
		return false;
	v->new_branches = 0;
	return true;
}

static bool verify_call(struct known_verifier *v, const struct known_record *r,
			const struct known_syscall *call)
{
	if (r->nr != call->nr || (r->name && strcmp(r->name, call->name) != 0))
		return differs(v, "syscall %ld (%s), expected %d (%s)", r->nr,
			       r->name ? r->name : "no name", call->nr, call->name);
	if (r->ip != call->ip)
		return differs(v, "ip is %#lx, expected %#lx", r->ip, call->ip);
	return verify_history(v, r);
}

static bool verify_enter(struct known_verifier *v, const struct known_record *r)
{
	const struct known_syscall *call = replay_to_syscall(v);

	if (!call)
		return differs(v, "an entry record too many");
	if (!verify_call(v, r, call))
		return false;
	for (int i = 0; i < KNOWN_ARGS; i++)
		if (r->args[i] != call->args[i])
			return differs(v, "argument %d is %#lx, expected %#lx", i, r->args[i],
				       call->args[i]);
	v->entries++;
	/* The last call is exit_group. */
	v->state = v->next_syscall == v->run->nr_syscalls ? AWAIT_ENTER : AWAIT_EXIT;
	return true;
}

static bool verify_exit(struct known_verifier *v, const struct known_record *r)
{
	const struct known_syscall *call = &v->run->syscalls[v->next_syscall - 1];

	v->state = AWAIT_ENTER;
	if (!verify_call(v, r, call))
		return false;
	if (call->ret_known && r->ret != call->ret)
		return differs(v, "result is %ld, expected %ld", r->ret, call->ret);
	return true;
}

static bool verify_end(struct known_verifier *v, const struct known_record *r)
{
	v->state = AWAIT_NOTHING;
	if (replay_to_syscall(v))
		return differs(v, "the end record came instead of this call's entry");
	return !r->nr_branches || verify_history(v, r);
}

bool known_verify(struct known_verifier *v, const struct known_record *r)
{
	static const char *const type_names[] = { "exec", "enter", "exit", "end" };
	bool between_calls = v->state == AWAIT_FIRST || v->state == AWAIT_ENTER;

	v->counts = (struct known_counts){};
	v->counted_syscalls = 0;

	if (r->type == KNOWN_EXEC && v->state == AWAIT_EXEC) {
		v->state = AWAIT_FIRST;
		return verify_history(v, r);
	}
	/* The return of the execve that started the program. */
	if (r->type == KNOWN_EXIT && v->state == AWAIT_FIRST && r->ip == v->run->text_start) {
		v->state = AWAIT_ENTER;
		return verify_history(v, r);
	}
	if (r->type == KNOWN_ENTER && between_calls)
		return verify_enter(v, r);
	if (r->type == KNOWN_EXIT && v->state == AWAIT_EXIT)
		return verify_exit(v, r);
	if (r->type == KNOWN_END && between_calls)
		return verify_end(v, r);
	return differs(v, "unexpected %s record", type_names[r->type]);
}

bool known_finish(struct known_verifier *v)
{
	return v->state == AWAIT_NOTHING || differs(v, "the records stop early");
}
