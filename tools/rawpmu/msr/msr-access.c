// SPDX-License-Identifier: GPL-2.0
/* The actions read, write and restore of rawpmu msr. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "child/child.h"
#include "common/claim-note.h"
#include "msr/msr.h"

static struct msr_bits chosen_bits(const struct msr_request *request, const char *text)
{
	struct msr_bits bits = parse_register(text);

	if (request->bitfield)
		parse_bitfield(request->bitfield, &bits);
	return bits;
}

static void check_batch_size(int nr_ops)
{
	if (nr_ops > RAWPMU_MSR_MAX_OPS)
		usage_error("give at most %d registers, not %d", RAWPMU_MSR_MAX_OPS, nr_ops);
}

static void run_batch(struct rawpmu *pmu, struct cpus cpus, const struct rawpmu_msr_op *ops,
		      int nr_ops, uint64_t *values, uint32_t flags)
{
	if (!rawpmu_msr_batch(pmu, cpus.ids, cpus.count, ops, nr_ops, values, flags))
		return;
	msr_explain_refusal(pmu, cpus, ops, nr_ops);
	exit(failure_status());
}

static void print_value(const struct msr_request *request, struct msr_bits bits, uint32_t cpu,
			uint64_t value)
{
	if (request->given & TAKES_JSON)
		print_msr_json(bits, cpu, value);
	else if (request->given & TAKES_FORMAT || bits.narrowed)
		print_msr_number(bits, value, request->format);
	else
		print_msr_fields(bits, cpu, value);
}

int msr_read(const struct msr_request *request)
{
	struct rawpmu_msr_op ops[RAWPMU_MSR_MAX_OPS] = {};
	struct msr_bits bits[RAWPMU_MSR_MAX_OPS];
	int count = request->nr_operands;
	struct rawpmu *pmu;
	struct cpus cpus;
	uint64_t *values;

	if (!count)
		usage_error("give a register to read");
	check_batch_size(count);
	for (int i = 0; i < count; i++) {
		bits[i] = chosen_bits(request, request->operands[i]);
		ops[i].address = bits[i].address;
	}
	cpus = msr_chosen_cpus(request);

	values = allocated(calloc(cpus.count, count * sizeof(*values)));
	pmu = msr_open();
	run_batch(pmu, cpus, ops, count, values, 0);
	rawpmu_close(pmu);

	for (uint32_t row = 0; row < cpus.count; row++) {
		for (int i = 0; i < count; i++)
			print_value(request, bits[i], cpus.ids[row], values[row * count + i]);
	}
	free(values);
	free(cpus.ids);
	return 0;
}

static bool watchdog_is_paused(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();
	bool paused = caps && caps->claim & RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED;

	free(caps);
	return paused;
}

struct writes {
	struct rawpmu_msr_op ops[RAWPMU_MSR_MAX_OPS];
	int count;
	struct cpus cpus;
	bool noted;
};

/* Only one context can change a register of a CPU, so the two identify it. */
static bool is_ours(const struct writes *writes, const struct rawpmu_held_msr *saved)
{
	bool cpu = false, address = false;

	for (uint32_t i = 0; i < writes->cpus.count; i++)
		cpu |= writes->cpus.ids[i] == saved->cpu;
	for (int i = 0; i < writes->count; i++)
		address |= writes->ops[i].address == saved->address;
	return cpu && address;
}

static void note_overwritten(const struct rawpmu_held_msr *saved, void *arg)
{
	struct writes *writes = arg;

	if (!saved->overwritten || writes->noted || !is_ours(writes, saved))
		return;
	note("the write did not last while the command ran: %s of CPU %u went from %#" PRIx64
	     " to %#" PRIx64, register_label(saved->address), saved->cpu, saved->written, saved->value);
	writes->noted = true;
}

static int run_with_writes(const struct msr_request *request, struct rawpmu *pmu, struct writes *writes)
{
	int status;

	note_claim(pmu);
	/* A CPU that comes online later has not been written. */
	if (!request->cpu_list)
		stay_on_cpus(writes->cpus);
	child_start(NULL, request->cmd);
	status = child_wait();
	/* A group's member may not see the list. */
	if ((rawpmu_msr_list_held(note_overwritten, writes) && errno != EPERM) ||
	    rawpmu_msr_restore(pmu, 0))
		die("%s", rawpmu_error());
	return status;
}

int msr_write(const struct msr_request *request)
{
	struct writes writes = { .count = request->nr_operands / 2 };
	char **operand = request->operands;
	struct rawpmu *pmu;
	bool was_paused;
	int status = 0;

	if (!writes.count || request->nr_operands % 2)
		usage_error("give a value after each register to write, and -- before a command");
	check_batch_size(writes.count);
	for (int i = 0; i < writes.count; i++, operand += 2) {
		writes.ops[i] = parse_write(chosen_bits(request, operand[0]), operand[1]);
		if (request->given & TAKES_NO_READ_BACK)
			writes.ops[i].flags |= RAWPMU_MSR_OP_NO_READ_BACK;
		if (request->given & TAKES_NO_UNDO)
			writes.ops[i].flags |= RAWPMU_MSR_OP_NO_UNDO;
	}
	writes.cpus = msr_chosen_cpus(request);
	if (request->user)
		child_set_user(request->user);

	pmu = msr_open();
	was_paused = request->cmd || watchdog_is_paused();
	run_batch(pmu, writes.cpus, writes.ops, writes.count, NULL,
		  request->cmd ? 0 : RAWPMU_MSR_KEEP);

	if (request->cmd)
		status = run_with_writes(request, pmu, &writes);
	else if (!was_paused && watchdog_is_paused())
		note("the NMI watchdog is paused until 'rawpmu msr restore'");
	rawpmu_close(pmu);
	free(writes.cpus.ids);
	return status;
}

int msr_restore(const struct msr_request *request)
{
	struct rawpmu *pmu = msr_open();

	if (rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP))
		die("%s", rawpmu_error());
	rawpmu_close(pmu);
	return 0;
}
