#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# For the known program, --topdown and -M give what the perf of the same tables gives.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

if [ "${1-}" != in-guest ]; then
	perf=$("$ROOT/tests/vm/perf")
	for model in skylake sapphirerapids alderlake zen4; do
		"$ROOT/tests/vm/run" --cpu $model --kernel "$RAWPMU_VM_KERNEL" -- \
			env ROOT="$ROOT" BUILD="$BUILD" bash "$0" in-guest "$perf"
	done
	exit
fi

# shellcheck source=tests/guest/metrics/lib.sh
. "$ROOT/tests/guest/metrics/lib.sh"

perf=$2
# It would keep a counter from perf, which would then multiplex.
echo 0 >/proc/sys/kernel/nmi_watchdog

# Both tools count a cgroup. Otherwise perf would take Skylake's formulas for a thread that shares
# its core, which need more than four counters.
make_cgroup known
program=(sh -c "echo \$\$ >/sys/fs/cgroup/known/cgroup.procs; exec $known/known")

run_both()
{
	taskset -c 0 rawpmu stat --json -o ours.json --all-user -G known "$1" -- "${program[@]}"
	taskset -c 0 "$perf" stat -j -o perf.json --all-user -a --for-each-cgroup known \
		--metric-no-threshold "${@:2}" -- "${program[@]}"
}

# compare NAME JQ TOLERANCE: JQ gives perf's values. On a hybrid, the program runs on both types
# of core, and each has its own.
compare()
{
	local ours perfs

	ours=$(value_of ours.json "$1" | jq -sc 'map(values) | sort')
	perfs=$(grep '^{' perf.json | jq -sc "map($2 | tonumber?) | sort")
	echo "$RAWPMU_VM_CPU: $1 is $ours, and for perf $perfs"
	jq -en "$ours as \$a | $perfs as \$b | (\$a | length > 0 and length == (\$b | length)) and
		([\$a, \$b] | transpose | all(.[0] - .[1] | fabs <= $3))" >/dev/null || fail "they differ"
}

compare_metrics()
{
	local name

	for name; do
		run_both -M"$name" -M "$name"
		compare "$name" "select(.[\"metric-unit\"] // \"\" | test(\"(^| )$name\$\")) | .[\"metric-value\"]" 0.01
	done
}

# perf rounds these to a tenth. On AMD it calls them otherwise, and has them as a group.
compare_topdown()
{
	local name

	if [ "$RAWPMU_VM_CPU" = zen4 ]; then
		run_both --topdown --metric-only -M PipelineL1
	else
		run_both --topdown --topdown
	fi
	# On a hybrid, perf's one object has each key twice.
	sed -i 's/", "/"}\n{"/g' perf.json
	for name in retiring bad_speculation frontend_bound backend_bound; do
		compare "tma_$name" "to_entries[] | select(.key | test(\"[ _]$name\$\")) | .value" 0.06
	done
}

compare_topdown
case $RAWPMU_VM_CPU in
zen4) compare_metrics retiring bad_speculation branch_misprediction_ratio insn_per_cycle ;;
*) compare_metrics tma_retiring tma_bad_speculation tma_info_thread_ipc tma_info_inst_mix_ipbranch ;;&
sapphirerapids | alderlake) compare_metrics tma_heavy_operations tma_fetch_latency tma_core_bound ;;
esac
