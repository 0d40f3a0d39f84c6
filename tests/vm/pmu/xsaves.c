// SPDX-License-Identifier: GPL-2.0
/*
 * XSAVES and XRSTORS, which QEMU's translator lacks. Linux uses them for the FPU as soon
 * as a CPU has them. The x87, SSE and AVX components lie at the same offsets in the
 * compacted format as in the standard one, so QEMU's own code moves those.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "tcg/helper-tcg.h"

#include "hooks.h"
#include "pmu.h"

#define AREA_ALIGNMENT		64
#define AT_MXCSR		24
#define AT_XSTATE_BV		512
#define AT_XCOMP_BV		520
#define AT_HEADER_RESERVED	528
#define AT_COMPONENTS		576
#define XCOMP_BV_COMPACTED	PMU_BIT(63)
#define MXCSR_INITIAL		0x1f80
#define MXCSR_BITS		PMU_BITS(15, 0)

QEMU_BUILD_BUG_ON(sizeof(struct pmu_lbr_state) != sizeof(XSavesArchLBR));

static void require(CPUX86State *env, bool condition, uintptr_t return_address)
{
	if (!condition)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, return_address);
}

/* Raises the faults that both instructions share, and returns the components to move. */
static uint64_t requested(CPUX86State *env, target_ulong area, uint64_t mask,
			  uintptr_t return_address)
{
	if (!env->pmu->core.xsaves || !(env->cr[4] & CR4_OSXSAVE_MASK))
		raise_exception_ra(env, EXCP06_ILLOP, return_address);
	if (env->cr[0] & CR0_TS_MASK)
		raise_exception_ra(env, EXCP07_PREX, return_address);
	require(env, !(env->hflags & HF_CPL_MASK) && !(area % AREA_ALIGNMENT), return_address);
	return mask & (env->xcr0 | env->pmu->xss);
}

static unsigned int lbr_offset(uint64_t components)
{
	return AT_COMPONENTS + (components & XSTATE_YMM_MASK ? sizeof(XSaveAVX) : 0);
}

uint32_t pmu_xsaves_size(const CPUX86State *env)
{
	return lbr_offset(env->xcr0) +
	       (env->pmu->xss & XSS_LBR ? sizeof(struct pmu_lbr_state) : 0);
}

/* A component in its initial state is not written. Only the recorder's is ever taken to be. */
void helper_xsaves(CPUX86State *env, target_ulong area, uint64_t mask)
{
	uintptr_t return_address = GETPC();
	uint64_t components = requested(env, area, mask, return_address);
	uint64_t saved = components & env->xcr0;

	x86_xsave_components(env, area, saved, return_address);
	if (components & XSS_LBR) {
		target_ulong at = area + lbr_offset(components);
		struct pmu_lbr_state state;
		unsigned int words = pmu_save_lbr(env->pmu, &state);

		for (unsigned int i = 0; i < words; i++)
			cpu_stq_data_ra(env, at + 8 * i, state.words[i], return_address);
		if (words)
			saved |= XSS_LBR;
	}
	cpu_stq_data_ra(env, area + AT_XSTATE_BV, saved, return_address);
	cpu_stq_data_ra(env, area + AT_XCOMP_BV, components | XCOMP_BV_COMPACTED, return_address);
}

static void check_header(CPUX86State *env, target_ulong area, uint64_t present, uint64_t layout,
			 uintptr_t return_address)
{
	uint64_t enabled = env->xcr0 | env->pmu->xss;

	require(env, (layout & ~enabled) == XCOMP_BV_COMPACTED && !(present & ~(layout & enabled)),
		return_address);
	for (unsigned int at = AT_HEADER_RESERVED; at < AT_COMPONENTS; at += 8)
		require(env, !cpu_ldq_data_ra(env, area + at, return_address), return_address);
}

/* A component that is requested but not present returns to its initial state. */
void helper_xrstors(CPUX86State *env, target_ulong area, uint64_t mask)
{
	uintptr_t return_address = GETPC();
	uint64_t components = requested(env, area, mask, return_address);
	uint64_t present = cpu_ldq_data_ra(env, area + AT_XSTATE_BV, return_address);
	uint64_t layout = cpu_ldq_data_ra(env, area + AT_XCOMP_BV, return_address);

	check_header(env, area, present, layout, return_address);
	if (components & present & XSTATE_SSE_MASK)
		require(env, !(cpu_ldl_data_ra(env, area + AT_MXCSR, return_address) & ~MXCSR_BITS),
			return_address);

	if (components & XSS_LBR) {
		target_ulong at = area + lbr_offset(layout);
		struct pmu_lbr_state state = {};

		for (unsigned int i = 0; present & XSS_LBR && i < ARRAY_SIZE(state.words); i++)
			state.words[i] = cpu_ldq_data_ra(env, at + 8 * i, return_address);
		require(env, pmu_restore_lbr(env->pmu, &state), return_address);
	}
	x86_xrstor_components(env, area, components & env->xcr0, present, return_address);
	/* Unlike in the standard format, MXCSR belongs to the SSE component. */
	if (components & ~present & XSTATE_SSE_MASK)
		cpu_set_mxcsr(env, MXCSR_INITIAL);
}
