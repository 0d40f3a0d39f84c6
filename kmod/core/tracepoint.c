// SPDX-License-Identifier: GPL-2.0
/* Finding tracepoints by name, and registering probes on them. */
#include "tracepoint.h"

static void match(struct tracepoint *tracepoint, void *probes)
{
	struct rawpmu_probe *probe;

	for (probe = probes; probe->name; probe++) {
		if (!strcmp(tracepoint->name, probe->name))
			probe->tracepoint = tracepoint;
	}
}

static int register_probe(const struct rawpmu_probe *probe)
{
	if (probe->tracepoint)
		return tracepoint_probe_register_prio(probe->tracepoint, probe->function, NULL,
						      probe->priority);
	pr_err_ratelimited("this kernel lacks the tracepoint %s\n", probe->name);
	return -ENOENT;
}

int rawpmu_probes_register(struct rawpmu_probe *probes)
{
	struct rawpmu_probe *probe;
	int err;

	if (!probes->tracepoint)
		for_each_kernel_tracepoint(match, probes);
	for (probe = probes; probe->name; probe++) {
		err = register_probe(probe);
		if (err)
			goto unregister;
	}
	return 0;

unregister:
	while (probe-- > probes)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	return err;
}

void rawpmu_probes_unregister(const struct rawpmu_probe *probes)
{
	const struct rawpmu_probe *probe = probes;

	while (probe->name)
		probe++;
	while (probe-- > probes)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}
