#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Which metrics a CPU has, what they need, and how a broken one is refused.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

# has NAME JQ EXPECTED: JQ of each entry of the metric, joined by spaces.
has()
{
	expect_status 0 rawpmu events --json --metrics "${on[@]}" "$1"
	expect_equal "$2 of $1 with ${on[*]}" \
		"$(jq -rc "select(.metric == \"$1\") | $2" out | paste -sd ' ')" "$3"
}

echo "every Intel core from Sandy Bridge, and Zen from 4, has all of level 1"
for cpu in sandybridge jaketown ivybridge haswell broadwell skylake cascadelakex icelake tigerlake \
	sapphirerapids graniterapids alderlake meteorlake lunarlake arrowlake pantherlake novalake \
	silvermont knightslanding goldmont goldmontplus snowridgex alderlaken sierraforest \
	clearwaterforest GenuineIntel-6-C5 GenuineIntel-6-66 amdzen4 amdzen5 amdzen6; do
	rawpmu events --json --cpu "$cpu" >all
	types=$(jq -r 'select(.event == "cycles") | .pmu' all | sort | xargs)
	for name in retiring bad_speculation frontend_bound backend_bound; do
		expect_equal "the cores of $cpu with tma_$name" "$(jq -r --arg name "tma_$name" \
			'select(.metric == $name and (.lacks | not)) | .pmu' all | sort | xargs)" "$types"
	done
done

on=(--cpu alderlake)
has ipc .events '["cpu_core/instructions/","cpu_core/cycles/"] ["cpu_atom/instructions/","cpu_atom/cycles/"]'
has CPUs_utilized '.pmu, .events' 'cpu ["task-clock","duration_time"]'
on=(--cpu skylakex)
has memory_bandwidth_read '.lacks | test("UNC_M_CAS_COUNT.RD.* uncore")' true
has tma_info_system_power '.lacks | test("power/energy-pkg/")' true
expect_status 0 rawpmu events --cpu skylake -v TopdownL1
expect_match out '^skylake metrics of GenuineIntel-6-.*:$'
expect_match out '^  tma_retiring '
expect_match out '^      formula: UOPS_RETIRED.RETIRE_SLOTS / '

echo "Intel's layout"
on=(--cpu skylake --events-file "$FIXTURES/intel/newlake_metrics.json")
has Taken_Share '.unit, .groups, .events' \
	'% Branches,Mine ["BR_INST_RETIRED.NEAR_TAKEN:USER","BR_INST_RETIRED.ALL_BRANCHES:USER"]'
has Per_Slice .lacks 'the value of #CHAS_PER_SOCKET is unknown on this machine'
cp -r "$FIXTURES/intel" .
printf 'GenuineIntel-18-FC,V1,/newlake_metrics.json,metrics,0x40,1,Core\n' >>intel/mapfile.csv
on=(--cpu GenuineIntel-18-FC --events-file intel)
has Per_Slice .pmu cpu_core
rm intel/newlake_metrics.json
expect_status 0 rawpmu encode "${on[@]}" cycles

# lacks FORMULA REGEX
lacks()
{
	jq -n --arg formula "$1" '[{MetricName: "mine", MetricExpr: $formula},
		{MetricName: "other", MetricExpr: "mine + mine"}]' >mine.json
	rawpmu events --json --metrics --cpu skylake --events-file mine.json mine |
		jq -r 'select(.metric == "mine") | .lacks' >cause
	expect_match cause "$2"
}

lacks 'cycles +' 'lacks a number or a name at its end'
lacks '(cycles' "lacks '\)' at its end"
lacks 'cycles $ 2' "lacks an operator before '\\$ 2'"
lacks '1 if cycles' "lacks 'else'"
lacks 'other' 'uses itself'
lacks 'cylces' 'nearest: cycles'
lacks "$(printf '(%.0s' {1..5000})" 'too large'
