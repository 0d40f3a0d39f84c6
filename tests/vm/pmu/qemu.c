// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the model to QEMU: CPU properties, hooks and TCG helpers.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "hw/boards.h"
#include "sysemu/runstate.h"
#include "tcg/helper-tcg.h"

#include "hooks.h"
#include "pmu.h"

#define MODELS_OWN_VERSION	UINT8_MAX
#define LEAF_XSAVE		0xd

struct qemu_pmu {
	struct pmu pmu;
	X86CPU *cpu;
	/* The properties that take effect when the CPU is realized. */
	char *model;
	uint8_t version;
	bool no_freeze;
	bool no_xsaves;
};

QEMU_BUILD_BUG_ON(sizeof_field(CPUX86State, pmu_inline) < PMU_NR_INLINE_WORDS * sizeof(uint64_t));

static const char *const fault_names[PMU_NR_FAULTS] = {
	[FAULT_NONE] = "none",
	[FAULT_LBR_READS_ZERO] = "lbr-reads-zero",
	[FAULT_LBR_DROPS_BRANCHES] = "lbr-drops-branches",
	[FAULT_LBR_IGNORES_WRITES] = "lbr-ignores-writes",
	[FAULT_LBR_IGNORES_FILTER] = "lbr-ignores-filter",
	[FAULT_LBR_HOST_PREEMPTS] = "lbr-host-preempts",
	[FAULT_XSAVES_EMPTY] = "xsaves-empty",
	[FAULT_XSAVES_WRONG] = "xsaves-wrong",
	[FAULT_COUNTER_STUCK] = "counter-stuck",
	[FAULT_COUNTER_MISCOUNTS] = "counter-miscounts",
};

static struct qemu_pmu *state_of(Object *cpu)
{
	return container_of(X86_CPU(cpu)->env.pmu, struct qemu_pmu, pmu);
}

static void set_model(Object *cpu, const char *name, Error **errp)
{
	g_free(state_of(cpu)->model);
	state_of(cpu)->model = g_strdup(name);
}

static void set_freeze(Object *cpu, bool freeze, Error **errp)
{
	state_of(cpu)->no_freeze = !freeze;
}

static void set_xsaves(Object *cpu, bool xsaves, Error **errp)
{
	state_of(cpu)->no_xsaves = !xsaves;
}

static void set_fault(Object *cpu, const char *name, Error **errp)
{
	for (unsigned int fault = 0; fault < PMU_NR_FAULTS; fault++) {
		if (!strcmp(name, fault_names[fault])) {
			state_of(cpu)->pmu.fault = fault;
			return;
		}
	}
	error_setg(errp, "no PMU fault is called '%s'", name);
}

void pmu_hook_instance_init(X86CPU *cpu)
{
	struct qemu_pmu *state = g_new0(struct qemu_pmu, 1);
	Object *object = OBJECT(cpu);

	state->cpu = cpu;
	state->model = g_strdup("nopmu");
	state->version = MODELS_OWN_VERSION;
	state->pmu.tally = cpu->env.pmu_inline;
	cpu->env.pmu = &state->pmu;

	object_property_add_str(object, "pmu-model", NULL, set_model);
	object_property_add_str(object, "pmu-fault", NULL, set_fault);
	object_property_add_bool(object, "pmu-freeze", NULL, set_freeze);
	object_property_add_bool(object, "pmu-xsaves", NULL, set_xsaves);
	object_property_add_uint8_ptr(object, "pmu-version", &state->version, OBJ_PROP_FLAG_WRITE);
}

/* QEMU's own wake-up resets everything, and so loads the kernel's image over the kernel. */
static void power_cpus_on(MachineState *machine)
{
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		cpu_reset(cpu);
		x86_cpu_after_reset(X86_CPU(cpu));
		pmu_reset(X86_CPU(cpu)->env.pmu);
	}
}

static void wake(void *unused)
{
	qemu_system_wakeup_request(QEMU_WAKEUP_REASON_OTHER, &error_abort);
}

/* A suspend to RAM ends at once: on a busy host, an alarm could ring before it began. */
static void suspending(Notifier *notifier, void *unused)
{
	MACHINE_GET_CLASS(current_machine)->wakeup = power_cpus_on;
	aio_bh_schedule_oneshot(qemu_get_aio_context(), wake, NULL);
}

static Notifier suspend_notifier = { .notify = suspending };

bool pmu_hook_realize(X86CPU *cpu, Error **errp)
{
	struct qemu_pmu *state = state_of(OBJECT(cpu));
	const struct pmu_core *core = pmu_find_core(state->model, CPU(cpu)->cpu_index);
	struct pmu *pmu = &state->pmu;

	if (!core) {
		error_setg(errp, "no PMU model is called '%s'", state->model);
		return false;
	}
	pmu->core = *core;
	if (state->version != MODELS_OWN_VERSION &&
	    !pmu_lower_version(&pmu->core, state->version)) {
		error_setg(errp, "%s cannot have pmu-version=%u", state->model, state->version);
		return false;
	}
	if (state->no_freeze) {
		if (!core->lbr_freezes) {
			error_setg(errp, "%s cannot have pmu-freeze=off", state->model);
			return false;
		}
		pmu->core.lbr_freezes = false;
	}
	if (state->no_xsaves || !(cpu->env.features[FEAT_1_ECX] & CPUID_EXT_XSAVE))
		pmu->core.xsaves = false;
	if (pmu->core.xsaves && cpu->env.features[FEAT_XSAVE_XCR0_LO] >= 2 * XSTATE_YMM_MASK) {
		error_setg(errp, "XSAVES knows no user state beyond AVX: add pmu-xsaves=off");
		return false;
	}
	if (cpu->thread_id)
		pmu->sibling = &state_of(OBJECT(qemu_get_cpu(CPU(cpu)->cpu_index - 1)))->pmu;
	pmu->core_number = cpu->core_id;
	pmu_reset(pmu);
	if (!CPU(cpu)->cpu_index)
		qemu_register_suspend_notifier(&suspend_notifier);
	return true;
}

/* Called both from translated code and, with QEMU's lock, from interrupt entry. */
bool pmu_deliver_interrupt(struct pmu *pmu)
{
	X86CPU *cpu = container_of(pmu, struct qemu_pmu, pmu)->cpu;
	bool locked = qemu_mutex_iothread_locked();
	bool delivered;

	if (!cpu->apic_state)
		return false;
	if (!locked)
		qemu_mutex_lock_iothread();
	delivered = apic_deliver_pmi(cpu->apic_state, pmu->core.vendor == PMU_INTEL);
	if (!locked)
		qemu_mutex_unlock_iothread();
	return delivered;
}

uint64_t pmu_milliseconds(void)
{
	return qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL);
}

static enum pmu_mode current_mode(const CPUX86State *env)
{
	return env->hflags & HF_CPL_MASK ? PMU_USER : PMU_KERNEL;
}

void helper_pmu_near_branch(CPUX86State *env, uint32_t kind, target_ulong from, target_ulong to)
{
	pmu_near_branch(env->pmu, kind, from, to);
}

/* Silicon faults at the branch, before it changes a register. QEMU would at the target. */
void helper_pmu_check_target(CPUX86State *env, target_ulong to)
{
	if (!pmu_canonical(to))
		raise_exception_err_ra(env, EXCP0D_GPF, 0, GETPC());
}

void helper_pmu_far_branch(CPUX86State *env)
{
	pmu_far_branch(env->pmu, env->pmu_inline[PMU_BRANCH_FROM], env->eip, current_mode(env));
}

/* The CPU is already at the handler's first instruction. */
void pmu_hook_interrupt(CPUX86State *env, uint64_t from, int vector, bool is_int, bool is_hw)
{
	if (is_int) {
		env->pmu_inline[PMU_INSTRUCTIONS]++;
		env->pmu_inline[PMU_FAR]++;
	} else if (vector == EXCP01_DB && !is_hw) {
		pmu_debug_exception(env->pmu);
	}
	pmu_far_branch(env->pmu, from, env->eip, current_mode(env));
}

void pmu_hook_halt(CPUX86State *env)
{
	pmu_idle(env->pmu);
}

void pmu_hook_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf)
{
	uint32_t regs[4] = {
		env->regs[R_EAX], env->regs[R_EBX], env->regs[R_ECX], env->regs[R_EDX]
	};

	pmu_cpuid(&env->pmu->core, leaf, subleaf, regs);
	if (leaf == LEAF_XSAVE && subleaf == 1 && env->pmu->core.xsaves)
		regs[1] = pmu_xsaves_size(env);
	env->regs[R_EAX] = regs[0];
	env->regs[R_EBX] = regs[1];
	env->regs[R_ECX] = regs[2];
	env->regs[R_EDX] = regs[3];
}

static void set_edx_eax(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

bool pmu_hook_msr(CPUX86State *env, bool write, uintptr_t return_address)
{
	struct pmu_access access = { .msr = env->regs[R_ECX], .write = write };
	struct pmu *pmu = env->pmu;
	bool done;

	if (write)
		access.value = env->regs[R_EDX] << 32 | (uint32_t)env->regs[R_EAX];

	/* The meters count only the first kind. */
	if (pmu_owns_msr(access.msr))
		done = pmu_msr(pmu, &access);
	else if (pmu_is_free_running(&pmu->core, access.msr))
		done = pmu_free_running_msr(pmu, &access);
	else if (access.msr == MSR_IA32_XSS && pmu->core.xsaves)
		done = pmu_register(&access, &pmu->xss, XSS_LBR);
	else
		return false;
	if (!done)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, return_address);
	if (!write)
		set_edx_eax(env, access.value);
	return true;
}

void pmu_hook_rdpmc(CPUX86State *env, uintptr_t return_address)
{
	bool permitted = current_mode(env) == PMU_KERNEL || (env->cr[4] & CR4_PCE_MASK);
	uint32_t index = env->regs[R_ECX];
	uint64_t value = 0;

	if (!pmu_read_meter(env->pmu, index, &value) && !pmu_control_energy(index) &&
	    !(permitted && pmu_rdpmc(env->pmu, index, &value)))
		raise_exception_err_ra(env, EXCP0D_GPF, 0, return_address);
	set_edx_eax(env, value);
}
