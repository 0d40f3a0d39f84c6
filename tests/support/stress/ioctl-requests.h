/* SPDX-License-Identifier: GPL-2.0 */
/* A valid example of each request of /dev/rawpmu, and what the headers say of its fields. */
#ifndef SUPPORT_IOCTL_REQUESTS_H
#define SUPPORT_IOCTL_REQUESTS_H

#include <linux/rawpmu_count.h>
#include <linux/rawpmu_msr.h>
#include <linux/rawpmu_scope.h>

#include "harness.h"

#define PAGE	4096

/* A request and all that it points to, within reach of a 32-bit caller. */
struct arena {
	union {
		uint32_t size;
		uint8_t bytes[2 * PAGE];
		struct rawpmu_why why;
		struct rawpmu_trace_config trace;
		struct rawpmu_trace_end trace_end;
		struct rawpmu_untraced untraced;
		struct rawpmu_attach attach;
		struct rawpmu_attach_tree tree;
		struct rawpmu_attach_cgroup cgroup;
		struct rawpmu_attach_all all;
		struct rawpmu_scope_status scope_status;
		struct rawpmu_detach detach;
		struct rawpmu_snapshot_request snapshot;
		struct rawpmu_open_mapped open_mapped;
		struct rawpmu_count_config count;
		struct rawpmu_count_add_set add_set;
		struct rawpmu_count_select select;
		struct rawpmu_counts counts;
		struct rawpmu_count_end count_end;
		struct rawpmu_count_reset count_reset;
		struct rawpmu_core_info core;
		struct rawpmu_claim_request claim;
		struct rawpmu_msr_batch batch;
		struct rawpmu_msr_restore restore;
		struct rawpmu_msr_rules allow;
	};
	struct rawpmu_counter counters[2];
	struct rawpmu_msr_op ops[2];
	struct rawpmu_msr_rule rules[2];
	uint32_t cpus[2];
	uint64_t cpu_bits;
	uint8_t output[2 * PAGE];
};

enum field_type {
	FIELD_NONE,
	FIELD_BITS,	/* only those of @limit are valid */
	FIELD_NUMBER,	/* none above @limit is valid */
	FIELD_THREAD,
	FIELD_CGROUP,	/* a descriptor */
	FIELD_INPUT,	/* these two are pointers */
	FIELD_OUTPUT,
};

struct field {
	enum field_type type;
	const char *name;
	size_t offset, size;	/* in the arena */
	uint64_t limit;
};

/* What a context needs before the example works. */
enum need { NEEDS_NOTHING, NEEDS_TRACE, NEEDS_NO_RING, NEEDS_THREAD, NEEDS_COUNT };

struct request_kind {
	const char *name;
	unsigned int number;
	uint32_t size;
	bool replies;
	enum need need;
	void (*fill)(struct arena *arena);
	struct field fields[16];
};

extern const struct request_kind request_kinds[];
extern const size_t nr_request_kinds;

#define for_each_field(field, kind) \
	for (const struct field *(field) = (kind)->fields; (field)->type; (field)++)

/* The examples name this thread and this mapped file. */
extern pid_t example_thread;
extern uint64_t example_file_id;

/* Makes the one arena hold the kind's example, and nothing else. */
struct arena *example_of(const struct request_kind *kind);

/* Opens a context in which the kind's example works. Set example_thread first. */
struct rawpmu *context_for(const struct request_kind *kind);

uint64_t get_field(const struct arena *arena, const struct field *field);
void set_field(struct arena *arena, const struct field *field, uint64_t value);

/* Pointers that must give EFAULT. The first has four good bytes; the last is only read-only. */
#define NR_BAD_POINTERS	6
uint64_t bad_pointer(unsigned int index);

/* By int 0x80, with junk in the registers' upper halves. Returns as syscall() does. */
long syscall_32(long nr, uint32_t a, uint32_t b, uint32_t c, uint32_t d);

/* Returns 0 or an errno. $SEED decides whether it comes from a 32-bit caller. */
int send_request(int fd, unsigned int number, uint64_t address);

#endif
