// SPDX-License-Identifier: GPL-2.0
/* Which hypervisor this is, and what it can be told to pass through. */
#include <string.h>

#include "array-size.h"
#include "doctor/hypervisor.h"

enum { KVM, HYPER_V, VMWARE, XEN, VIRTUALBOX, TCG, WSL2, UNKNOWN };

static const struct hypervisor hypervisors[] = {
	[KVM] = {
		"KVMKVMKVM", "KVM",
		"start the guest with '-cpu host' (libvirt: host-passthrough and <pmu state='on'/>) on a host with kvm.enable_pmu=1; in a cloud, choose an instance type with a PMU",
		"start the guest with '-cpu host' on a host with Intel's legacy LBR (Ice Lake or older)",
		"start the guest with '-cpu host' on an Ice Lake or later server",
	},
	[HYPER_V] = {
		"Microsoft Hv", "Hyper-V",
		"with the machine off, run 'Set-VMProcessor NAME -Perfmon pmu' on the host",
		"with the machine off, run 'Set-VMProcessor NAME -Perfmon pmu,lbr' on the host",
		"with the machine off, run 'Set-VMProcessor NAME -Perfmon pmu,pebs' on the host",
	},
	[VMWARE] = {
		"VMwareVMware", "VMware",
		"turn on 'Virtualize CPU performance counters' (vpmc.enable) for this machine",
	},
	[XEN] = { "XenVMMXenVMM", "Xen", "boot the hypervisor with vpmu=on" },
	[VIRTUALBOX] = { "VBoxVBoxVBox", "VirtualBox" },
	[TCG] = { TCG_SIGNATURE, "QEMU's emulator" },
	[WSL2] = {
		NULL, "WSL2",
		"on Windows 11, run 'wsl --update' and keep hardwarePerformanceCounters=true in .wslconfig",
	},
	[UNKNOWN] = { NULL, "the hypervisor", "look for a virtual PMU in its settings" },
};

static const struct hypervisor *by_signature(const json_t *facts, uint32_t leaf)
{
	uint32_t words[4] = {
		fact_cpuid(facts, leaf, EBX), fact_cpuid(facts, leaf, ECX),
		fact_cpuid(facts, leaf, EDX),
	};

	for (size_t i = 0; i < ARRAY_SIZE(hypervisors); i++) {
		if (hypervisors[i].signature && !strcmp((char *)words, hypervisors[i].signature))
			return &hypervisors[i];
	}
	return NULL;
}

const struct hypervisor *find_hypervisor(const json_t *facts)
{
	/* KVM and Xen move up to this leaf when they also pose as Hyper-V. */
	const struct hypervisor *found = by_signature(facts, CPUID_HYPERVISOR + 0x100) ?:
					 by_signature(facts, CPUID_HYPERVISOR);

	/* A paravirtual guest may see the CPU's own CPUID. */
	if (!strcmp(fact_file(facts, FILE_HYPERVISOR) ?: "", "xen"))
		return &hypervisors[XEN];
	if (!(fact_cpuid(facts, CPUID_SIGNATURE, ECX) & CPUID_SIGNATURE_ECX_HYPERVISOR))
		return NULL;
	if (found == &hypervisors[HYPER_V] &&
	    strcasestr(fact_file(facts, FILE_RELEASE) ?: "", "microsoft"))
		return &hypervisors[WSL2];
	return found ?: &hypervisors[UNKNOWN];
}
