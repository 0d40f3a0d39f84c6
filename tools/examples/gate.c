// SPDX-License-Identifier: GPL-2.0
/* Runs a command, and denies each request for memory that is both writable and executable. */
#include <err.h>
#include <rawpmu-gate.h>
#include <sys/mman.h>
#include <sys/wait.h>

static enum rawpmu_verdict judge(const struct rawpmu_record *call, const char *name, void *arg)
{
	/* i386's first mmap keeps its arguments in memory, where they could still change. */
	bool hidden = call->syscall.abi == RAWPMU_ABI_I386 && call->syscall.nr == 90;
	unsigned int both = PROT_WRITE | PROT_EXEC;

	if (!hidden && (call->syscall.args[2] & both) != both)
		return RAWPMU_ALLOW;

	warnx("denied %s in thread %u, after:", name, call->tid);
	for (int i = 0; i < call->nr_branches && i < 4; i++)
		warnx("  %#llx -> %#llx", rawpmu_branches(call)[i].from, rawpmu_branches(call)[i].to);
	return RAWPMU_DENY;
}

int main(int argc, char **argv)
{
	struct rawpmu_gate *gate = rawpmu_gate_open(NULL, 0);
	int served, status;

	if (!gate || rawpmu_gate_choose_bits(gate, "mmap", 2, PROT_EXEC) ||
	    rawpmu_gate_choose_bits(gate, "mprotect", 2, PROT_EXEC) ||
	    rawpmu_gate_choose_bits(gate, "pkey_mprotect", 2, PROT_EXEC) ||
	    rawpmu_gate_spawn(gate, argv + 1, NULL, NULL) < 0)
		errx(125, "%s", rawpmu_error());

	do {
		served = rawpmu_gate_serve(gate, judge, NULL, -1);
	} while (served > 0);
	if (served < 0)
		errx(125, "%s", rawpmu_error());

	status = rawpmu_gate_status(gate);
	rawpmu_gate_close(gate);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
