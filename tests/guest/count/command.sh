#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stat and trace --count give a known program's counts, on any model with counters.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

rawpmu stat --json -o stat.json -e "instructions:u,$taken" -- "$known/known"
expect_equal instructions "$(count_of stat.json instructions:u)" "$(expected known instructions)"
expect_equal "taken branches" "$(count_of stat.json "$taken")" \
	$(($(expected known taken) + ${far:+$(expected known syscalls)} + 0))

# The module's tables come first: AMD's fixed set, or what CPUID lists for each type of core.
case $RAWPMU_VM_CPU in
zen*) table='cpu 5 5' ;;
icelake | sapphirerapids) table='cpu 8 8' ;;
alderlake) table='cpu_atom 7 7,cpu_core 7 7' ;;
arrowlake-h) table='cpu_atom 13 12,cpu_core 13 12,cpu_lowpower 13 7' ;;
future) table='cpu 13 11' ;;
*) table='cpu 7 7' ;;
esac
rawpmu events --json >events.json
grep '^{"type":"architectural"' events.json >table.json
expect_equal "events listed and present" "$(jq -rs 'group_by(.pmu) |
	map("\(.[0].pmu) \(length) \(map(select(.present)) | length)") | join(",")' table.json)" "$table"

# No hardware has 20 counters.
many=$(printf "instructions:u,%.0s" {1..19})branches:u
expect_refusal 'only [0-9]+ of the 20 events fit.*--passes' rawpmu stat -e "$many" -- true
rawpmu stat --passes -x , -o passes.csv -e "$many" -- "$known/small"
expect_equal "exact passes" "$(grep -c "^$(expected small instructions),,instr" passes.csv)" 19
expect_match passes.csv "^$(($(expected small branches) + $(expected small syscalls))),,branches:u,"

stack=()
case $RAWPMU_VM_CPU in
haswell) stack=(--stack 16) ;;
zen4) stack=(--stack 16 --wrong-path) ;;
zen2) stack=(--empty) ;;
esac
rawpmu trace --json -o trace.json --count "instructions:u,$taken" -- "$known/small"
"$known/check" "${stack[@]}" --count instructions:u=instructions --count "$taken=taken$far" \
	"$known/small.expect" trace.json
