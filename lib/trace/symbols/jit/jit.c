// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decides which map is a process's, through forks and execs, and when to read it. */
#include <sys/param.h>
#include <unistd.h>

#include "clocks.h"
#include "jit.h"
#include "rawpmu-args.h"

/* A line may be written this long after its code ran. The reader waits for less. */
#define GRACE_NS	(100 * NS_PER_MS)
#define WAIT_NS		(20 * NS_PER_MS)
#define POLL_US		1000
/* Most generated code has no map at all, so waits in vain must be rare. */
#define NO_WAITS_NS	NS_PER_SECOND
#define SEARCH_NS	(100 * NS_PER_MS)

void jit_empty(struct jit *jit)
{
	map_file_put(jit->file);
	map_file_put(jit->inherited.file);
	*jit = (struct jit){ .owner.pid = jit->owner.pid };
}

static struct stale_lines stale_lines_of(const struct jit *jit)
{
	return (struct stale_lines){ jit->owner.started_ns, jit->nr_stale };
}

void jit_fork(struct jit *child, const struct jit *parent, int64_t time_ns, uint64_t time)
{
	struct map_owner *owner = &child->owner;

	jit_empty(child);
	owner->started_ns = time_ns;
	owner->has_uids = parent->owner.has_uids;
	owner->uid = parent->owner.uid;
	owner->euid = parent->owner.euid;
	owner->ancestors[0] = parent->owner.pid;
	memcpy(owner->ancestors + 1, parent->owner.ancestors, (NR_ANCESTORS - 1) * sizeof(owner->pid));

	child->inherited = parent->inherited;
	if (parent->is_active && parent->file && parent->file->lines.count) {
		child->inherited.file = parent->file;
		child->inherited.stale = stale_lines_of(parent);
		child->inherited.fork_ns = time_ns;
		child->inherited.forked = time;
	}
	if (child->inherited.file)
		child->inherited.file->users++;
}

void jit_exec(struct jit *jit, int64_t time_ns)
{
	map_file_put(jit->inherited.file);
	jit->inherited.file = NULL;
	jit->is_active = false;
	jit->owner.started_ns = time_ns;
	/* The file's date may be too coarse to tell the old program's lines. */
	jit->nr_stale = MAX(jit->nr_stale, jit->last_used);
}

void jit_learn_slowly(struct jit *jit, const struct rawpmu_record *record)
{
	const struct rawpmu_identity *identity = rawpmu_record_identity(record);
	const struct rawpmu_syscall *call = &record->syscall;

	if (identity) {
		jit->owner.has_uids = true;
		jit->owner.uid = identity->uid;
		jit->owner.euid = identity->euid;
	}
	if (record->type == RAWPMU_RECORD_EXIT && call->nr == SYS_getpid &&
	    call->abi == RAWPMU_ABI_NATIVE && call->ret > 0 && !jit->owner.own_pid) {
		jit->owner.own_pid = call->ret;
		jit->next_search_ns = 0;
		jit->checked_ns = 0;
	}
}

/* Holding the directory keeps a container's /tmp readable after the container has ended. */
static void search(struct jit *jit, struct jit_limits *limits, uint32_t tid, int64_t time_ns)
{
	int dir = owner_open_tmp(&jit->owner, tid, time_ns);
	uint32_t own_pid = jit->owner.own_pid ?: jit->owner.pid;

	jit->next_search_ns = now_ns() + SEARCH_NS;
	if (dir < 0 && jit->file && !jit->is_guessed)
		return;
	jit->is_guessed = dir < 0;
	if (dir < 0)
		dir = owner_guess_tmp(&jit->owner);
	if (dir < 0)
		return;
	if (jit->file && map_file_is_at(jit->file, dir, own_pid)) {
		close(dir);
		return;
	}
	map_file_put(jit->file);
	jit->file = map_file_new(dir, own_pid, &limits->bytes);
	jit->nr_stale = 0;
	jit->last_used = 0;
	jit->version = 0;
}

static void check(struct jit *jit, struct jit_limits *limits, uint32_t tid, int64_t time_ns)
{
	jit->checked_ns = now_ns();
	if (!jit->is_active ||
	    (jit->checked_ns >= jit->next_search_ns && !(jit->file && jit->file->seen.st_ino)))
		search(jit, limits, tid, time_ns);
	if (!jit->is_active)
		jit->version = 0;
	jit->is_active = true;
	if (jit->file)
		map_file_update(jit->file, &jit->owner);
}

/* It is never 0. */
static uint64_t version_of(const struct jit *jit)
{
	return 1 + (jit->file ? jit->file->version : 0) +
	       (jit->inherited.file ? jit->inherited.file->version : 0);
}

/* A reader that is behind looks once for many records, so the cost falls as the load rises. */
static void catch_up(struct jit *jit, struct jit_limits *limits, uint32_t tid, int64_t time_ns)
{
	if (!jit->is_active || time_ns > jit->checked_ns)
		check(jit, limits, tid, time_ns);
}

bool jit_update(struct jit *jit, struct jit_limits *limits, uint32_t tid, int64_t time_ns)
{
	uint64_t known;

	catch_up(jit, limits, tid, time_ns);
	known = jit->version;
	jit->version = version_of(jit);
	return jit->version != known;
}

/* Lines from after the fork may be the child's too, so they count only to dispute a name. */
static struct jit_answer find_inherited(const struct jit *jit, uint64_t address)
{
	int64_t fork_ns = jit->inherited.fork_ns;
	const struct jit_line *line = jit_lines_find(&jit->inherited.file->lines, jit->inherited.stale,
						     address, (struct period){ fork_ns, INT64_MAX }).line;

	return (struct jit_answer){ line && line->written.from_ns <= fork_ns ? line : NULL, false };
}

static struct jit_answer find(struct jit *jit, const struct jit_query *query)
{
	struct period ran = { query->ran.from_ns, query->ran.until_ns + GRACE_NS };
	struct jit_answer own = {}, inherited = {};

	if (jit->file)
		own = jit_lines_find(&jit->file->lines, stale_lines_of(jit), query->address, ran);
	if (jit->inherited.file && query->mapped < jit->inherited.forked)
		inherited = find_inherited(jit, query->address);
	if (!own.line)
		return own.depends_on_time ? own : inherited;

	jit->last_used = MAX(jit->last_used, own.line->number);
	/* The child's line replaces its parent's, as any later line would. */
	if (inherited.line && strcmp(inherited.line->name, own.line->name) != 0)
		return (struct jit_answer){ own.line->written.until_ns <= ran.from_ns ? own.line : NULL, true };
	return own;
}

struct jit_answer jit_find(struct jit *jit, struct jit_limits *limits, const struct jit_query *query)
{
	int64_t time_ns = query->ran.until_ns;
	bool has_waited = false;
	struct jit_answer answer;

	catch_up(jit, limits, query->tid, time_ns);
	answer = find(jit, query);
	while (!answer.line && !answer.depends_on_time && query->may_wait && jit->file &&
	       !jit->is_guessed && time_ns <= jit->checked_ns && jit->checked_ns < time_ns + WAIT_NS &&
	       jit->checked_ns >= limits->next_wait_ns) {
		if (has_waited)
			usleep(POLL_US);
		has_waited = true;
		check(jit, limits, query->tid, time_ns);
		answer = find(jit, query);
	}
	if (has_waited && !answer.line)
		limits->next_wait_ns = jit->checked_ns + NO_WAITS_NS;
	answer.depends_on_time |= jit->version != version_of(jit);
	return answer;
}
