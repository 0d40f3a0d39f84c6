// SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
/* Do not edit directly, auto-generated from: */
/*	uapi/rawpmu.yaml */
/* YNL-GEN kernel source */

#include <net/netlink.h>
#include <net/genetlink.h>

#include "generated.h"

#include <linux/rawpmu_netlink.h>

/* Common nested types */
const struct nla_policy rawpmu_event_nl_policy[RAWPMU_A_EVENT_SECOND_CODE + 1] = {
	[RAWPMU_A_EVENT_CONFIG] = { .type = NLA_U64, },
	[RAWPMU_A_EVENT_CONFIG1] = { .type = NLA_U64, },
	[RAWPMU_A_EVENT_GENERAL] = { .type = NLA_U32, },
	[RAWPMU_A_EVENT_FIXED] = { .type = NLA_U32, },
	[RAWPMU_A_EVENT_EXCLUDE_USER] = { .type = NLA_FLAG, },
	[RAWPMU_A_EVENT_EXCLUDE_KERNEL] = { .type = NLA_FLAG, },
	[RAWPMU_A_EVENT_OFFCORE] = { .type = NLA_FLAG, },
	[RAWPMU_A_EVENT_FRONTEND] = { .type = NLA_FLAG, },
	[RAWPMU_A_EVENT_CORE_TYPE] = NLA_POLICY_MAX(NLA_U32, 255),
	[RAWPMU_A_EVENT_SECOND_CODE] = { .type = NLA_U16, },
};

const struct nla_policy rawpmu_msr_op_nl_policy[RAWPMU_A_MSR_OP_NO_UNDO + 1] = {
	[RAWPMU_A_MSR_OP_PAD] = { .type = NLA_BINARY, },
	[RAWPMU_A_MSR_OP_ADDRESS] = { .type = NLA_U32, },
	[RAWPMU_A_MSR_OP_VALUE] = { .type = NLA_U64, },
	[RAWPMU_A_MSR_OP_PRESERVE] = { .type = NLA_U64, },
	[RAWPMU_A_MSR_OP_KNOWN_BITS] = { .type = NLA_FLAG, },
	[RAWPMU_A_MSR_OP_NO_READ_BACK] = { .type = NLA_FLAG, },
	[RAWPMU_A_MSR_OP_NO_UNDO] = { .type = NLA_FLAG, },
};

/* RAWPMU_CMD_MSR_BATCH - do */
static const struct nla_policy rawpmu_msr_batch_nl_policy[RAWPMU_A_MSR_KEEP + 1] = {
	[RAWPMU_A_MSR_CPU] = { .type = NLA_U32, },
	[RAWPMU_A_MSR_OP] = NLA_POLICY_NESTED(rawpmu_msr_op_nl_policy),
	[RAWPMU_A_MSR_KEEP] = { .type = NLA_FLAG, },
};

/* RAWPMU_CMD_MSR_RESTORE - do */
static const struct nla_policy rawpmu_msr_restore_nl_policy[RAWPMU_A_MSR_KEEP + 1] = {
	[RAWPMU_A_MSR_KEEP] = { .type = NLA_FLAG, },
};

/* RAWPMU_CMD_COUNT_START - do */
static const struct nla_policy rawpmu_count_start_nl_policy[RAWPMU_A_COUNT_UNCHECKED + 1] = {
	[RAWPMU_A_COUNT_CPU] = { .type = NLA_U32, },
	[RAWPMU_A_COUNT_EVENT] = NLA_POLICY_NESTED(rawpmu_event_nl_policy),
	[RAWPMU_A_COUNT_UNCHECKED] = { .type = NLA_FLAG, },
};

/* RAWPMU_CMD_COUNT_GET - do */
static const struct nla_policy rawpmu_count_get_nl_policy[RAWPMU_A_COUNT_CPU + 1] = {
	[RAWPMU_A_COUNT_CPU] = { .type = NLA_U32, },
};

/* Ops table for rawpmu */
const struct genl_ops rawpmu_nl_ops[9] = {
	{
		.cmd	= RAWPMU_CMD_CAPS_GET,
		.doit	= rawpmu_nl_caps_get_doit,
		.flags	= GENL_CMD_CAP_DO,
	},
	{
		.cmd	= RAWPMU_CMD_CONTEXT_GET,
		.start	= rawpmu_nl_dump_start,
		.dumpit	= rawpmu_nl_context_get_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= RAWPMU_CMD_MSR_BATCH,
		.doit		= rawpmu_nl_msr_batch_doit,
		.policy		= rawpmu_msr_batch_nl_policy,
		.maxattr	= RAWPMU_A_MSR_KEEP,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= RAWPMU_CMD_MSR_RESTORE,
		.doit		= rawpmu_nl_msr_restore_doit,
		.policy		= rawpmu_msr_restore_nl_policy,
		.maxattr	= RAWPMU_A_MSR_KEEP,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd	= RAWPMU_CMD_HELD_GET,
		.start	= rawpmu_nl_held_get_start,
		.dumpit	= rawpmu_nl_held_get_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= RAWPMU_CMD_COUNT_START,
		.doit		= rawpmu_nl_count_start_doit,
		.policy		= rawpmu_count_start_nl_policy,
		.maxattr	= RAWPMU_A_COUNT_UNCHECKED,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= RAWPMU_CMD_COUNT_GET,
		.doit		= rawpmu_nl_count_get_doit,
		.policy		= rawpmu_count_get_nl_policy,
		.maxattr	= RAWPMU_A_COUNT_CPU,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd	= RAWPMU_CMD_COUNT_END,
		.doit	= rawpmu_nl_count_end_doit,
		.flags	= GENL_CMD_CAP_DO,
	},
	{
		.cmd	= RAWPMU_CMD_CORE_GET,
		.start	= rawpmu_nl_dump_start,
		.dumpit	= rawpmu_nl_core_get_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
};
