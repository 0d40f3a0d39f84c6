# SPDX-License-Identifier: GPL-2.0
i386_softmmu_ss.add(files(
  'cores.c',
  'counters.c',
  'cpuid.c',
  'events.c',
  'free-running.c',
  'lbr.c',
  'metrics.c',
  'msr.c',
  'msr-amd.c',
  'msr-intel.c',
  'msr-lbr.c',
  'pmu.c',
  'qemu.c',
  'xsaves.c',
))
