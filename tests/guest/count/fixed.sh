#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Events move between fixed and general counters wherever both count the same,
# and no code with event 0 counts a silent zero.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

n=$(expected small instructions)

# expect_counts EVENT=COUNT...: all at once. Each COUNT is a number, or + for more than 0.
expect_counts()
{
	local pair found events=("${@%=*}")

	rawpmu stat --json -o stat.json -e "$(IFS=,; echo "${events[*]}")" -- "$known/small"
	for pair; do
		read -r found
		[ "${pair##*=}" != + ] || ((found == 0)) || found=+
		expect_equal "${pair%=*}" "$found" "${pair##*=}"
	done < <(jq .count stat.json)
}

pmu=cpu
case $RAWPMU_VM_CPU_FULL in
*pmu-version=[12]) ;;
haswell | skylake)
	# Four branch events leave no general counter.
	b=branches:u=$(($(expected small branches) + $(expected small syscalls)))
	expect_counts "$b" "$b" "$b" "$b" cpu_clk_unhalted.thread_any:u=$((8 * n))
	expect_counts "$b" "$b" "$b" "$b" cpu/event=0xc0,any=1/u="$n"
	expect_counts r0100:u="$n" r0100:k=+ r0200:u=$((8 * n)) r0200:k=+
	;;&
haswell | skylake | icelake)
	# Here the general counters' reference cycles tick at the bus's rate.
	expect_refusal 'only 1 of the 2 events fit' rawpmu stat -e ref-cycles:u,ref-cycles:k -- true
	;;&
alderlake | arrowlake-h) pmu=cpu_core ;;&
sapphirerapids | alderlake | arrowlake-h | future*)
	expect_counts ref-cycles:u=$((5 * n)) ref-cycles:k=+
	expect_counts ref-cycles:k=+ ref-cycles:u=$((5 * n)) ref-cycles:u=$((5 * n))
	;;&
icelake | sapphirerapids)
	expect_counts slots:k=+ slots:u=$((32 * n))
	# The ninth needs fixed counter 3.
	s=topdown.slots_p:u=$((32 * n))
	expect_counts "$s" "$s" "$s" "$s" "$s" "$s" "$s" "$s" "$s"
	;;
esac

case $RAWPMU_VM_CPU in
icelake) lacking=8700 ;;
haswell | skylake | future) lacking='8000 8300 8700' ;;
*) lacking= ;;
esac
for code in $lacking; do
	expect_refusal "event 0x$code .*top-down metrics" rawpmu stat -e "$pmu/r$code/" -- true
done
expect_refusal 'would count nothing' rawpmu stat -e "$pmu/r4000/" -- true
