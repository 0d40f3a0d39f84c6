// SPDX-License-Identifier: GPL-2.0
/* For counters.c, in a file of its own since the two vendors share names. */
#include "x86/pmu/intel.c"
