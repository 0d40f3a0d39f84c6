#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf stat, before and after us and after rmmod, counts what we count.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

# On a hybrid, perf has an event for each type of core. Unscaled, they add up.
perfs=$taken
[ "$RAWPMU_VM_CPU" != alderlake ] || perfs=cpu_core/r20c4/u,cpu_atom/rc0c4/u
# On one that it does not know, it counts both codes everywhere, and one of them counts nothing.
[ "$RAWPMU_VM_CPU" != arrowlake-h ] || perfs=r20c4:u,rc0c4:u

perf_counts()
{
	perf stat --no-scale -x , -o perf.csv -e "instructions:u,$perfs" -- "$known/small"
	awk -F , '/instructions/ { a += $1; next } /^[0-9]/ { b += $1 } END { print a, b }' perf.csv
}

rawpmu stat --json -o stat.json -e "instructions:u,$taken" -- "$known/small"
ours="$(count_of stat.json instructions:u) $(count_of stat.json "$taken")"
expect_equal "perf's counts" "$(perf_counts)" "$ours"

expect_refusal 'perf' perf stat -o /dev/null -e instructions -- rawpmu stat -e cycles -- true

wait_until rmmod rawpmu
expect_equal "the watchdog" "$(cat /proc/sys/kernel/nmi_watchdog)" 1
expect_equal "perf's counts after rmmod" "$(perf_counts)" "$ours"
