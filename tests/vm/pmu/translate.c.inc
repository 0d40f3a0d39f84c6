// SPDX-License-Identifier: GPL-2.0
/*
 * The code that keeps the tallies, included by QEMU's translator.
 *
 * An instruction is counted after its last chance to fault, so one that
 * restarts counts once. The instruction tally is a TCG global and mostly lives
 * in a host register. A near branch calls the model only past the deadline.
 */
#include "tally.h"

#define PMU_WORD(word)	(offsetof(CPUX86State, pmu_inline) + (word) * sizeof(uint64_t))
#define PMU_FUSED_MAX	15

static TCGv_i64 pmu_instructions;

static void gen_pmu_init(void)
{
	pmu_instructions = tcg_global_mem_new_i64(cpu_env, PMU_WORD(PMU_INSTRUCTIONS),
						  "pmu_instructions");
}

static void gen_pmu_tally(enum pmu_tally tally)
{
	TCGv_i64 total = tcg_temp_new_i64();

	tcg_gen_ld_i64(total, cpu_env, PMU_WORD(tally));
	tcg_gen_addi_i64(total, total, 1);
	tcg_gen_st_i64(total, cpu_env, PMU_WORD(tally));
	tcg_temp_free_i64(total);
}

static void gen_pmu_instruction(void)
{
	tcg_gen_addi_i64(pmu_instructions, pmu_instructions, 1);
}

static void gen_pmu_not_taken(void)
{
	gen_pmu_instruction();
	gen_pmu_tally(PMU_COND_NOT_TAKEN);
}

/* The length of the instruction that this branch fuses with. Linux looks at 15 bytes in all. */
static int pmu_fused_bytes(DisasContext *s, enum pmu_tally kind)
{
	bool fuses = kind == PMU_COND_TAKEN || pmu_page_offset(s->base.pc_next) % 5 == 0;
	int bytes = s->pmu_previous_length;

	return fuses && bytes + cur_insn_len(s) <= PMU_FUSED_MAX ? bytes : 0;
}

/* Counts a taken near branch. Before the deadline, it then jumps to the label returned. */
static TCGLabel *gen_pmu_taken(DisasContext *s, enum pmu_tally kind)
{
	TCGv_i64 deadline = tcg_temp_new_i64();
	TCGLabel *done = gen_new_label();

	gen_pmu_instruction();
	gen_pmu_tally(kind);
	if (pmu_mispredicted(kind, s->base.pc_next))
		gen_pmu_tally(PMU_MISPREDICTS);
	tcg_gen_ld_i64(deadline, cpu_env, PMU_WORD(PMU_DEADLINE));
	tcg_gen_brcond_i64(TCG_COND_LTU, pmu_instructions, deadline, done);
	tcg_temp_free_i64(deadline);
	tcg_gen_st_i64(tcg_constant_i64(pmu_fused_bytes(s, kind)), cpu_env,
		       PMU_WORD(PMU_FUSED_BYTES));
	return done;
}

/* A taken branch whose target is diff bytes after the next instruction. */
static void gen_pmu_relative(DisasContext *s, enum pmu_tally kind, int diff)
{
	TCGLabel *done = gen_pmu_taken(s, kind);
	TCGv from = eip_cur_tl(s);
	TCGv to = tcg_temp_new();

	tcg_gen_addi_tl(to, from, cur_insn_len(s) + diff);
	if (!CODE64(s))
		tcg_gen_ext32u_tl(to, to);
	gen_helper_pmu_near_branch(cpu_env, tcg_constant_i32(kind), from, to);
	tcg_temp_free(to);
	gen_set_label(done);
}

/* Starts an indirect or far branch, which gen_pmu_retire() completes. */
static void gen_pmu_computed(DisasContext *s, enum pmu_tally kind)
{
	tcg_gen_st_tl(eip_cur_tl(s), cpu_env, PMU_WORD(PMU_BRANCH_FROM));
	s->pmu_kind = kind;
}

/* The target of an indirect branch or return is in T0. */
static void gen_pmu_check_target(DisasContext *s)
{
	if (CODE64(s))
		gen_helper_pmu_check_target(cpu_env, s->T0);
}

static void gen_pmu_indirect(DisasContext *s)
{
	TCGLabel *done = gen_pmu_taken(s, s->pmu_kind);
	TCGv from = tcg_temp_new();

	tcg_gen_ld_tl(from, cpu_env, PMU_WORD(PMU_BRANCH_FROM));
	gen_helper_pmu_near_branch(cpu_env, tcg_constant_i32(s->pmu_kind), from, cpu_eip);
	tcg_temp_free(from);
	gen_set_label(done);
}

/* Ends each instruction that has not left the translation block by itself. */
static void gen_pmu_retire(DisasContext *s)
{
	switch (s->pmu_kind) {
	case PMU_INSTRUCTIONS:
		gen_pmu_instruction();
		break;
	case PMU_FAR:
		gen_pmu_instruction();
		gen_pmu_tally(PMU_FAR);
		gen_helper_pmu_far_branch(cpu_env);
		break;
	default:
		gen_pmu_indirect(s);
	}
	s->pmu_previous_length = cur_insn_len(s);
}
