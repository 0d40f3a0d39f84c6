// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "counting.h"
#include "ioctl-requests.h"
#include "pmu-state.h"
#include "seeded.h"

#define I386_IOCTL	54

pid_t example_thread;
uint64_t example_file_id;

static void fill_trace(struct arena *arena)
{
	arena->trace.ring_size = RAWPMU_MIN_RING_SIZE;
}

static void fill_attach(struct arena *arena)
{
	arena->attach.tid = example_thread;
}

static void fill_tree(struct arena *arena)
{
	arena->tree.tid = example_thread;
}

/* Nothing is in it, so that no record changes the module's state. */
static void fill_cgroup(struct arena *arena)
{
	static const char path[] = "/sys/fs/cgroup/empty";
	static int fd;

	if (!fd) {
		mkdir(path, 0755);
		must(fd = open(path, O_RDONLY | O_CLOEXEC));
	}
	arena->cgroup.fd = fd;
}

static void fill_snapshot(struct arena *arena)
{
	arena->snapshot.tid = example_thread;
	arena->snapshot.record = (uintptr_t)arena->output;
	arena->snapshot.record_size = sizeof(struct rawpmu_snapshot);
}

static void fill_open_mapped(struct arena *arena)
{
	arena->open_mapped.file_id = example_file_id;
}

static void fill_count_threads(struct arena *arena)
{
	for (int i = 0; i < 2; i++)
		arena->counters[i] = (struct rawpmu_counter){
			.config = 0xc0, .flags = RAWPMU_COUNTER_USER, .count = i,
		};
	arena->count.counters = (uintptr_t)arena->counters;
	arena->count.nr_counters = 2;
}

static void fill_count_cpus(struct arena *arena)
{
	fill_count_threads(arena);
	arena->cpu_bits = 3;
	arena->count.flags = RAWPMU_COUNT_PER_CPU;
	arena->count.cpus = (uintptr_t)&arena->cpu_bits;
	arena->count.cpus_size = sizeof(arena->cpu_bits);
}

static void fill_count_cgroup(struct arena *arena)
{
	int fd;

	fill_cgroup(arena);
	fd = arena->cgroup.fd;
	arena->cgroup.fd = 0;
	fill_count_threads(arena);
	arena->count.flags = RAWPMU_COUNT_PER_CPU | RAWPMU_COUNT_CGROUP;
	arena->count.cgroup_fd = fd;
	arena->counters[0].config = RAWPMU_FREE_APERF;
	arena->counters[0].flags |= RAWPMU_COUNTER_KERNEL | RAWPMU_COUNTER_FREE_RUNNING;
}

static void fill_add_set(struct arena *arena)
{
	arena->counters[0] = (struct rawpmu_counter){ .config = 0xc0, .flags = RAWPMU_COUNTER_USER };
	arena->add_set.counters = (uintptr_t)arena->counters;
	arena->add_set.nr_counters = 1;
}

static void fill_count_read(struct arena *arena)
{
	arena->counts.scope = RAWPMU_SCOPE_ALL;
}

static void fill_claim(struct arena *arena)
{
	arena->claim.flags = RAWPMU_CLAIM_TAKE;
}

static void fill_msr_read(struct arena *arena)
{
	arena->cpus[1] = 1;
	arena->ops[0].address = selector_msr(2);
	arena->ops[1].address = selector_msr(3);
	arena->batch = (struct rawpmu_msr_batch){
		sizeof(arena->batch), 0, 2, 2, (uintptr_t)arena->ops, (uintptr_t)arena->cpus,
		(uintptr_t)arena->output,
	};
}

static void fill_msr_write(struct arena *arena)
{
	fill_msr_read(arena);
	for (int i = 0; i < 2; i++) {
		arena->ops[i].flags = RAWPMU_MSR_OP_WRITE;
		arena->ops[i].value = COUNT_INSTRUCTIONS;
	}
}

static void fill_allow(struct arena *arena)
{
	arena->rules[0] = (struct rawpmu_msr_rule){ MSR_SPARE, 0, 0xf000 };
	arena->rules[1] = (struct rawpmu_msr_rule){ MSR_SPARE_2, 0, 0xf000 };
	arena->allow.nr_rules = 2;
	arena->allow.rules = (uintptr_t)arena->rules;
}

static void fill_allowed(struct arena *arena)
{
	arena->allow.nr_rules = 2;
	arena->allow.rules = (uintptr_t)arena->output;
}

#define SIZE_OF(member)	sizeof(((struct arena *)0)->member)
#define FIELD(type, member, limit) \
	{ FIELD_##type, #member, offsetof(struct arena, member), SIZE_OF(member), limit }
#define BITS(member, valid)	FIELD(BITS, member, valid)
#define RESERVED(member)	BITS(member, 0)
#define UP_TO(member, most)	FIELD(NUMBER, member, most)
#define ANY(member)		UP_TO(member, UINT64_MAX)
#define THREAD(member)		FIELD(THREAD, member, 0)
#define CGROUP(member)		FIELD(CGROUP, member, 0)
#define INPUT(member)		FIELD(INPUT, member, 0)
#define OUTPUT(member)		FIELD(OUTPUT, member, 0)

/* This flag, and all below it. */
#define THROUGH(flag)		(2 * (flag) - 1)

#define ASKS(request, member)	#request, RAWPMU_IOC_##request, SIZE_OF(member), false
#define REPLIES(request, member) #request, RAWPMU_IOC_##request, SIZE_OF(member), true

#define COUNT_FIELDS \
	BITS(count.flags, THROUGH(RAWPMU_COUNT_PINNED)), INPUT(count.counters), \
	RESERVED(count.reserved), \
	UP_TO(count.nr_counters, RAWPMU_MAX_COUNTERS), UP_TO(count.cpus_size, PAGE), \
	BITS(counters[1].flags, THROUGH(RAWPMU_COUNTER_FREE_RUNNING)), \
	UP_TO(counters[1].count, RAWPMU_MAX_COUNTS - 1), ANY(counters[1].config), \
	ANY(counters[1].config1), ANY(counters[1].general), ANY(counters[1].fixed), \
	ANY(counters[1].core_type), ANY(counters[1].second_code)

#define BATCH_FIELDS \
	BITS(batch.flags, RAWPMU_MSR_KEEP), UP_TO(batch.nr_ops, RAWPMU_MSR_MAX_OPS), \
	ANY(batch.nr_cpus), INPUT(batch.ops), INPUT(batch.cpus), OUTPUT(batch.values), \
	ANY(cpus[1]), ANY(ops[1].address), BITS(ops[1].flags, THROUGH(RAWPMU_MSR_OP_NO_UNDO))

const struct request_kind request_kinds[] = {
	{ REPLIES(WHY, why), NEEDS_NOTHING, NULL, { RESERVED(why.reserved) } },
	{ REPLIES(TRACE, trace), NEEDS_NOTHING, fill_trace, {
		BITS(trace.flags, THROUGH(RAWPMU_TRACE_SAY_WHY)),
		BITS(trace.filter, THROUGH(RAWPMU_BRANCH_CALL_STACK)),
		ANY(trace.depth), UP_TO(trace.ring_size, RAWPMU_MAX_RING_SIZE),
		UP_TO(trace.wakeup_bytes, RAWPMU_MIN_RING_SIZE / 2), ANY(trace.syscalls_64[0]),
		ANY(trace.syscalls_32[0]),
	} },
	{ ASKS(TRACE_END, trace_end), NEEDS_NOTHING, NULL, { RESERVED(trace_end.reserved) } },
	{ REPLIES(UNTRACED, untraced), NEEDS_THREAD, NULL, {
		RESERVED(untraced.reserved), ANY(untraced.at_limit),
	} },
	{ ASKS(ATTACH, attach), NEEDS_TRACE, fill_attach, {
		BITS(attach.flags, THROUGH(RAWPMU_ATTACH_NO_FOLLOW)), THREAD(attach.tid),
		RESERVED(attach.reserved),
	} },
	{ ASKS(ATTACH_TREE, tree), NEEDS_TRACE, fill_tree, { THREAD(tree.tid) } },
	{ ASKS(ATTACH_CGROUP, cgroup), NEEDS_TRACE, fill_cgroup, { CGROUP(cgroup.fd) } },
	{ ASKS(ATTACH_ALL, all), NEEDS_NO_RING, NULL, { RESERVED(all.reserved) } },
	{ REPLIES(SCOPE_STATUS, scope_status), NEEDS_THREAD, NULL, {
		RESERVED(scope_status.reserved), ANY(scope_status.busy),
	} },
	{ ASKS(DETACH, detach), NEEDS_THREAD, NULL, { RESERVED(detach.reserved) } },
	{ ASKS(SNAPSHOT, snapshot), NEEDS_THREAD, fill_snapshot, {
		THREAD(snapshot.tid), OUTPUT(snapshot.record), ANY(snapshot.record_size),
		RESERVED(snapshot.reserved), BITS(snapshot.flags, RAWPMU_SNAPSHOT_INSPECT),
	} },
	{ ASKS(OPEN_MAPPED, open_mapped), NEEDS_THREAD, fill_open_mapped, {
		RESERVED(open_mapped.reserved), ANY(open_mapped.file_id),
	} },
	{ REPLIES(COUNT, count), NEEDS_NOTHING, fill_count_threads, { COUNT_FIELDS } },
	{ REPLIES(COUNT, count), NEEDS_NOTHING, fill_count_cpus, {
		COUNT_FIELDS, INPUT(count.cpus), ANY(cpu_bits),
	} },
	{ REPLIES(COUNT, count), NEEDS_NOTHING, fill_count_cgroup, {
		COUNT_FIELDS, CGROUP(count.cgroup_fd), ANY(counters[0].config),
	} },
	{ ASKS(COUNT_ADD_SET, add_set), NEEDS_COUNT, fill_add_set, {
		INPUT(add_set.counters), UP_TO(add_set.nr_counters, RAWPMU_MAX_COUNTERS),
		ANY(counters[0].config), UP_TO(counters[0].count, RAWPMU_MAX_COUNTS - 1),
		BITS(counters[0].flags, THROUGH(RAWPMU_COUNTER_FREE_RUNNING)),
	} },
	{ ASKS(COUNT_SELECT, select), NEEDS_COUNT, NULL, { UP_TO(select.set, 0) } },
	{ REPLIES(COUNT_READ, counts), NEEDS_COUNT, fill_count_read, {
		ANY(counts.scope), UP_TO(counts.set, 0), ANY(counts.nr_counts),
	} },
	{ ASKS(COUNT_END, count_end), NEEDS_COUNT, NULL, { RESERVED(count_end.reserved) } },
	{ REPLIES(COUNT_RESET, count_reset), NEEDS_NOTHING, NULL, {
		BITS(count_reset.flags, RAWPMU_COUNT_TRY), ANY(count_reset.counters),
	} },
	{ REPLIES(CORE_INFO, core), NEEDS_NOTHING, NULL, { ANY(core.index), ANY(core.nr_events) } },
	{ REPLIES(CLAIM, claim), NEEDS_NOTHING, fill_claim, {
		BITS(claim.flags, RAWPMU_CLAIM_TAKE), RESERVED(claim.reserved),
	} },
	{ ASKS(MSR_BATCH, batch), NEEDS_NOTHING, fill_msr_read, {
		BATCH_FIELDS, RESERVED(ops[1].value), RESERVED(ops[1].preserve),
	} },
	{ ASKS(MSR_BATCH, batch), NEEDS_NOTHING, fill_msr_write, {
		BATCH_FIELDS, ANY(ops[1].value),
		BITS(ops[1].preserve, ~(uint64_t)COUNT_INSTRUCTIONS),
	} },
	{ ASKS(MSR_RESTORE, restore), NEEDS_NOTHING, NULL, {
		BITS(restore.flags, RAWPMU_MSR_KEEP),
	} },
	{ ASKS(MSR_ALLOW, allow), NEEDS_NOTHING, fill_allow, {
		UP_TO(allow.nr_rules, RAWPMU_MSR_MAX_RULES), INPUT(allow.rules),
		RESERVED(allow.cpu), RESERVED(allow.reserved), ANY(rules[1].address),
		RESERVED(allow.reserved2), UP_TO(allow.nr_grants, RAWPMU_MSR_MAX_GRANTS),
		RESERVED(rules[1].reserved), ANY(rules[1].mask),
	} },
	{ REPLIES(MSR_ALLOWED, allow), NEEDS_NOTHING, fill_allowed, {
		ANY(allow.nr_rules), OUTPUT(allow.rules), ANY(allow.cpu), RESERVED(allow.reserved),
	} },
};

const size_t nr_request_kinds = ARRAY_SIZE(request_kinds);

static char *map_low(size_t size, int protection)
{
	char *memory = mmap(NULL, size + PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT,
			    -1, 0);

	assert_ptr_not_equal(memory, MAP_FAILED);
	must(mprotect(memory + (size + PAGE - 1) / PAGE * PAGE, PAGE, PROT_NONE));
	return memory;
}

struct arena *example_of(const struct request_kind *kind)
{
	static struct arena *arena;

	arena = arena ?: (void *)map_low(sizeof(*arena), PROT_READ | PROT_WRITE);
	memset(arena, 0, sizeof(*arena));
	arena->size = kind->size;
	if (kind->fill)
		kind->fill(arena);
	return arena;
}

struct rawpmu *context_for(const struct request_kind *kind)
{
	struct tracer tracer = { .config = { .flags = RAWPMU_TRACE_MAPS, .ring_size = 2 * PAGE } };
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *pmu;

	if (kind->need == NEEDS_NO_RING)
		tracer.config = (struct rawpmu_trace_config){ .flags = RAWPMU_TRACE_NO_RING };
	if (kind->need != NEEDS_NOTHING && kind->need != NEEDS_COUNT)
		start_tracer(&tracer);
	pmu = tracer.pmu ?: open_context();
	if (kind->need == NEEDS_COUNT)
		succeeds(rawpmu_count_cpus(pmu, &set, 0, NULL, 0));
	if (kind->need == NEEDS_THREAD) {
		succeeds(rawpmu_attach(pmu, example_thread, 0));
		example_file_id = expect_record(&tracer, RAWPMU_RECORD_MAP)->map.file_id;
	}
	return pmu;
}

uint64_t get_field(const struct arena *arena, const struct field *field)
{
	uint64_t value = 0;

	memcpy(&value, (const char *)arena + field->offset, field->size);
	return value;
}

void set_field(struct arena *arena, const struct field *field, uint64_t value)
{
	memcpy((char *)arena + field->offset, &value, field->size);
}

uint64_t bad_pointer(unsigned int index)
{
	static uintptr_t end, read_only;

	end = end ?: (uintptr_t)map_low(PAGE, PROT_READ | PROT_WRITE) + PAGE;
	read_only = read_only ?: (uintptr_t)map_low(PAGE, PROT_READ);

	const uint64_t pointers[NR_BAD_POINTERS] = {
		end - sizeof(uint32_t), end, 0xffff888000000008, 1ULL << 63, -4ULL, read_only,
	};

	return pointers[index];
}

long syscall_32(long nr, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
	const uint64_t junk = 0xdeadbeef00000000;

	/* The fifth argument is zero, which for sendto() means no address. */
	__asm__ __volatile__("int $0x80"
			     : "+a"(nr)
			     : "b"(junk | a), "c"(junk | b), "d"(junk | c), "S"(junk | d), "D"(junk)
			     : "r8", "r9", "r10", "r11", "memory");
	if ((int)nr >= 0)
		return (int)nr;
	errno = -(int)nr;
	return -1;
}

int send_request(int fd, unsigned int number, uint64_t address)
{
	long result = one_in(2) ? syscall_32(I386_IOCTL, fd, number, address, 0) :
				  ioctl(fd, number, address);

	if (result < 0)
		return errno;
	/* These return a descriptor, the number of a set, and how many rules a batch needs. */
	require(!result || number == RAWPMU_IOC_OPEN_MAPPED || number == RAWPMU_IOC_COUNT_ADD_SET ||
		number == RAWPMU_IOC_MSR_BATCH, "%#x returned %ld", number, result);
	if (number == RAWPMU_IOC_OPEN_MAPPED)
		must(close((int)result));
	return 0;
}
