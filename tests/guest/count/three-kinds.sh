#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Arrow Lake-H: each kind of core has all its counters, and codes of its own.
# Under an unlisted model number the cores are known by their native ids.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

expect_equal "the counters" "$(rawpmu events --json | jq -rs '
	map(select(.type == "counters") | "\(.pmu) \(.general | length) \(.fixed | join(""))") |
	join(", ")')" 'cpu_core 10 0123, cpu_atom 8 012456, cpu_lowpower 8 012'

# on CPU EVENTS: the counts of a command that stays there, as multiples of its instructions.
on()
{
	taskset -c "$1" rawpmu stat --json -o stat.json -e "instructions:u,$2" -- true || return
	jq -rs '.[0].count as $n | .[1:] | map(if .running_ns > 0 then .count / $n else "-" end) |
		join(" ")' stat.json
}

# repeat N TEXT SEPARATOR
repeat()
{
	yes "$2" | head -n "$1" | paste -sd "$3" || true
}

expect_equal "Lion Cove's ten" "$(on 0 "$(repeat 10 cpu_core/r01ee/u ,)")" "$(repeat 10 13 ' ')"
topdown=cpu_atom/r0073/u,cpu_atom/r019c/u,cpu_atom/r02c2/u
expect_equal "Skymont's eight, and fixed 4 to 6" \
	"$(on 1 "$(repeat 8 cpu_atom/r01ee/u ,),$topdown")" "$(repeat 8 13 ' ') 4 6 9"

expect_equal "a code for Skymont, on Crestmont" "$(on 2 cycles:u,cpu_atom/r01ee/u)" '8 -'
expect_equal "Skymont's cycles, on Crestmont" "$(on 2 cpu_atom/cycles/u)" -
[ "$RAWPMU_VM_CPU_FULL" = arrowlake-h ] || skip "no event tables for this model number"

raw=cpu_core/r01ee/u,cpu_atom/r01ee/u,cpu_lowpower/r01ee/u
expect_equal "codes on Lion Cove" "$(on 0 $raw)" '13 - -'
expect_equal "codes on Skymont" "$(on 1 $raw)" '- 13 -'
expect_equal "codes on Crestmont" "$(on 2 $raw)" '- - 13'

# Skymont has 0x19c and 0x2c2 for these, and Crestmont 0x71 and 0x72.
for cpu in 1 2; do
	expect_equal "names on CPU $cpu" \
		"$(on $cpu topdown_fe_bound.all_p:u,topdown_retiring.all_p:u)" '6 9'
done
