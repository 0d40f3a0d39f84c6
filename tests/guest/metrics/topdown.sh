#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --topdown gives the shares that follow from the amounts in docs/pmu-model.md, on each type of core.

# shellcheck source=tests/guest/metrics/lib.sh
. "$ROOT/tests/guest/metrics/lib.sh"

# expect_shares CPU SLOTS RETIRING BAD FRONT BACK TOLERANCE: all but the first for each instruction.
expect_shares()
{
	local name cpu=$1 slots=$2 types=(cpu_core cpu_atom cpu_lowpower)

	taskset -c "$1" rawpmu stat --json -o all.json --all-user --topdown -- "$known/small"
	# The program moves between CPUs, so a hybrid has lines for other types of core too.
	jq -c --arg type "${types[$1]}" 'select((.pmu // $type) == $type)' all.json >stat.json
	expect_equal "the lines on CPU $1" "$(grep -c '^{"metric"' stat.json)" 4
	for name in retiring bad_speculation frontend_bound backend_bound; do
		expect_near "$name on CPU $cpu" "$(value_of stat.json "tma_$name")" "100 * ($3) / $slots" "${*: -1}"
		shift
	done
}

if [ "$RAWPMU_VM_CPU" = zen2 ]; then
	expect_refusal 'no known top-down events' rawpmu stat --topdown -- true
	exit
fi

# Mispredictions for each instruction, which some formulas correct for.
pmu=cpu
case $RAWPMU_VM_CPU in alderlake | arrowlake-h) pmu=cpu_core ;; esac
taskset -c 0 rawpmu stat --json -o stat.json -e "$pmu/branch-misses/u,$pmu/instructions/u" -- "$known/small"
m=$(count_of stat.json $pmu/branch-misses/u)/$(count_of stat.json $pmu/instructions/u)
exact=1e-6 byte=0.4

case $RAWPMU_VM_CPU in
haswell | skylake) expect_shares 0 32 9 "3 + 4 * $m" 6 "14 - 4 * $m" $exact ;;
icelake) expect_shares 0 32 9 "4 - 3 * $m" "6 - 2 * $m" "13 + 5 * $m" $byte ;;
sapphirerapids | alderlake) expect_shares 0 32 9 "4 + 2 * $m" "6 - 2 * $m" 13 $byte ;;&
alderlake) expect_shares 1 40 9 4 6 21 $exact ;;
arrowlake-h)
	expect_shares 0 32 9 4 6 13 $byte
	expect_shares 1 64 9 4 6 45 $exact
	expect_shares 2 48 9 4 6 29 $exact
	;;
future) expect_shares 0 32 9 4 6 13 $exact ;;
zen4) expect_shares 0 48 9 4 6 29 $exact ;;
esac
