#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a sound model, each check has the verdict that the model's hardware calls
# for, and the machine is left as it was.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

machine_state()
{
	rawpmu status
	cat /proc/sys/kernel/{nmi_watchdog,tainted}
}

# verdict VERDICT CHECK...: later calls override earlier ones.
declare -A verdicts
verdict()
{
	for check in "${@:2}"; do
		verdicts[$check]=$1
	done
}

histories=(recorder history filters marker sleep neighbour migration call-stack debug-traps
	entry-format)
verdict ok counters instructions fixed-counters modes branch-kinds count-switches rdpmc \
	"${histories[@]}" narrow-writes aliases restored
verdict 'not verified' cache-level-1 cache-level-2 cache-memory offcore mispredicts \
	mispredict-flag
verdict n/a xsaves

core_types=1
case $RAWPMU_VM_CPU_FULL in
sapphirerapids | alderlake | arrowlake-h | future) verdict ok xsaves ;;&
zen*) verdict n/a fixed-counters narrow-writes call-stack offcore ;;&
zen2*) verdict n/a "${histories[@]}" mispredict-flag ;;&
zen2,pmu-version=0) verdict n/a aliases ;;
skylake,pmu-version=1) verdict n/a fixed-counters ;;
future) verdict n/a call-stack ;;
# Nehalem's recorder waits for lbr_depth.
haswell,model=26)
	verdict n/a "${histories[@]}" mispredict-flag offcore
	verdict 'not verified' recorder
	;;
alderlake*) core_types=2 ;;
arrowlake-h) core_types=3 ;;
esac

hostname private-host
machine_state >before
expect_status 0 rawpmu selftest --time-limit 280
cat out
machine_state >after
expect_same before after

for ((type = 0; type < core_types; type++)); do
	for check in "${!verdicts[@]}"; do
		echo "$check ${verdicts[$check]}"
	done
done | sort >expected
sed -nE '/, on CPU /,/^$/s/^  ([a-z0-9-]+) +(not verified|[^ ]+).*/\1 \2/p' out | sort >found
expect_same expected found
expect_match err "^rawpmu: check 2 of $((${#verdicts[@]} * core_types)): instructions on CPU 0$"

# The model has no noise, so the tolerances must not hide a wrong known answer.
expect_match out '^  instructions +ok +pmc0 180000; pmc1 180000; '
expect_match out '^  branch-kinds +ok +all 140000(;|$)'
expect_match out '^  rdpmc +ok +instructions 180000; '

expect_match out '^result +passed: '
expect_match out '^selftest +rawpmu [0-9.]+, module [0-9.]+, '
expect_match out "^kernel +$(uname -r | tr + .) "
expect_match out '^cpu +(GenuineIntel|AuthenticAMD)-[0-9]+-[0-9A-F]+-[0-9A-F]+, '
expect_match out '^microcode (0x[0-9a-f]+|unknown)$'
expect_match out '^virtual +TCGTCGTCGTCG: an emulator'
# An offcore mask can be as long as an address.
sed 's/offcore 0x[0-9a-f]*//' out >report
expect_no_match report 'private-host|[0-9a-f]{12}'
