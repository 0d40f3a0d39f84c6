// SPDX-License-Identifier: GPL-2.0
/*
 * A file replaces the loaded allowlist. So the lines are worked out as if none were
 * loaded, and cover every register of the batch on all of its CPUs.
 */
#include <linux/bitmap.h>
#include <linux/smp.h>

#include "needs.h"
#include "pass.h"

#define LINE		"0x%08X 0x%016llX"
#define LINE_LENGTH	29

/**
 * struct survey - what the registers that a batch would write hold on one CPU
 * @pass: gets the values
 * @unknown: those whose value says nothing, since it runs or may not be read
 */
struct survey {
	struct rawpmu_pass pass;
	DECLARE_BITMAP(unknown, RAWPMU_MSR_MAX_OPS);
};

static void survey_here(void *data)
{
	struct survey *survey = data;
	struct rawpmu_pass *pass = &survey->pass;
	const struct rawpmu_msr_job *job = pass->job;
	unsigned int i;
	u64 again;

	for (i = 0; i < job->nr_ops; i++) {
		pass->values[i] = 0;
		/* The narrowest mask would tell the requester what the register holds. */
		if (test_bit(i, job->unlisted)) {
			__set_bit(i, survey->unknown);
			continue;
		}
		if (!rawpmu_pass_read(pass, i, &pass->values[i]))
			break;
		if (rawpmu_pass_read(pass, i, &again) && again != pass->values[i])
			__set_bit(i, survey->unknown);
	}
	pass->reached = i;
}

static struct rawpmu_msr_rule *find_rule(struct rawpmu_msr_job *job, int count, u32 address)
{
	while (count--) {
		if (job->needed[count].address == address)
			return &job->needed[count];
	}
	return NULL;
}

static void add_need(struct rawpmu_msr_job *job, int *count, u32 address, u64 bits)
{
	struct rawpmu_msr_rule *rule = find_rule(job, *count, address);

	if (rule)
		rule->mask |= bits;
	else
		job->needed[(*count)++] = (struct rawpmu_msr_rule){ .address = address, .mask = bits };
}

/* The bits that could change if the register held another value by the time of the write. */
static u64 could_change(const struct rawpmu_write *write, bool unknown)
{
	const struct rawpmu_register *reg = &write->reg;

	if (reg->is_command)
		return 0;
	if (reg->control && reg->writable)
		return reg->writable & ~write->op.preserve;
	return unknown ? ~(write->op.preserve | reg->locks | reg->unsafe) : 0;
}

/* A later write to the same register finds what this one leaves. */
static void pass_value_on(const struct rawpmu_pass *pass, unsigned int i, u64 value)
{
	u32 address = pass->job->ops[i].address;

	while (++i < pass->job->nr_ops) {
		if (pass->job->ops[i].address == address)
			pass->values[i] = value;
	}
}

static int add_needs_of_cpu(struct rawpmu_request *req, struct rawpmu_msr_job *job,
			    unsigned int row, int *count)
{
	struct survey survey = { rawpmu_pass_on(job, row) };
	struct rawpmu_pass *pass = &survey.pass;
	struct rawpmu_permit permit;
	struct rawpmu_write write;
	unsigned int i;
	u64 bits;

	if (smp_call_function_single(pass->cpu, survey_here, &survey, true))
		return rawpmu_msr_refuse_cpu(req, pass->cpu);
	if (pass->reached < job->nr_ops)
		return rawpmu_msr_refuse_absent(req, pass->cpu, job->ops[pass->reached].address);

	for (i = 0; i < job->nr_ops; i++) {
		if (!rawpmu_pass_get_write(pass, i, &write))
			continue;
		permit = rawpmu_permit_of(job, &write.reg, 0);
		bits = rawpmu_write_excess(permit, &write.op, write.before) |
		       (could_change(&write, test_bit(i, survey.unknown)) & ~permit.writable);
		if (bits || !permit.writable)
			add_need(job, count, write.op.address, bits);
		pass_value_on(pass, i, write.result);
	}
	return 0;
}

/* A write that changes nothing still needs a mask that is not zero. Any harmless bit will do. */
static void fill_empty_masks(struct rawpmu_msr_job *job, int count)
{
	const struct rawpmu_msr_op *op;

	for (op = job->ops; op < job->ops + job->nr_ops; op++) {
		struct rawpmu_msr_rule *rule = find_rule(job, count, op->address);
		struct rawpmu_register reg;
		u64 harmless, bits;

		if (!(op->flags & RAWPMU_MSR_OP_WRITE) || !rule || rule->mask)
			continue;
		reg = rawpmu_arch_msr_describe(job->cpus[0], op->address);
		harmless = ~(reg.locks | reg.unsafe);
		bits = ~op->preserve & harmless ?: harmless;
		rule->mask = bits & -bits;
	}
}

int rawpmu_msr_find_needs(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	int count = 0, err;
	unsigned int i;

	/* A group needs a line even to read. */
	for (i = 0; job->by_member && i < job->nr_ops; i++)
		add_need(job, &count, job->ops[i].address, 0);
	for (i = 0; job->writes && i < job->nr_cpus; i++) {
		err = add_needs_of_cpu(req, job, i, &count);
		if (err)
			return err;
		cond_resched();
	}
	fill_empty_masks(job, count);
	return count;
}

int rawpmu_msr_refuse_with_needs(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	char *end = req->why + strlen(req->why), *limit = req->why + sizeof(req->why);
	const char *access = job->writes ? "write" : "read";
	int count = rawpmu_msr_find_needs(req, job), i;

	if (count <= 0)
		return count ?: -EACCES;
	end += scnprintf(end, limit - end, "; %s%s would permit the %s:",
			 count > 1 ? "these lines" : "this line",
			 job->by_member ? ", for your group," : "", count > 1 ? "batch" : access);
	for (i = 0; i < count; i++) {
		if (limit - end < LINE_LENGTH + sizeof(", , and 999 more")) {
			scnprintf(end, limit - end, ", and %d more", count - i);
			break;
		}
		end += scnprintf(end, limit - end, "%s " LINE, i ? "," : "", job->needed[i].address,
				 job->needed[i].mask);
	}
	return -EACCES;
}

int rawpmu_msr_refuse_unlisted(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	unsigned int first = find_first_bit(job->unlisted, job->nr_ops);

	if (first == job->nr_ops)
		return 0;
	rawpmu_explain(req, "MSR %#x is not in the allowlist of any of your groups",
		       job->ops[first].address);
	return rawpmu_msr_refuse_with_needs(req, job);
}
