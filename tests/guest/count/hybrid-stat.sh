#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A count that never ran is not 0, in any output. On alderlake: CPU 0 is a P core, and CPU 1 is not.
# shellcheck disable=SC2016

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

only_p=cpu_core/r00c0/u
events=(-e "$only_p,instructions:u")

expect_status 0 taskset -c 1 rawpmu stat "${events[@]}" -- true
expect_match err "^ +<not counted> +$only_p  \(0.00%\)$"
expect_match err "^ +[1-9][0-9]* +instructions:u$"
expect_status 0 taskset -c 1 rawpmu stat -x , -I 1000 "${events[@]}" -- true
expect_match err "^[0-9.]+,<not counted>,,$only_p,0,0.00,,$"
expect_no_match err "^[0-9.]+,[0-9]+,,$only_p"
expect_status 0 rawpmu stat --json -a -A "${events[@]}" -- true
expect_equal "the CPUs that counted" "$(jq -r '"\(.cpu):\(.count != null)"' err | xargs)" \
	"0:true 1:false 0:true 1:true"

# A name and a derived event that only P cores have
name=MEM_LOAD_RETIRED.L1_HIT:u
printf '%s\n' CPU,alderlake 'EVENT,MINE,DERIVED_ADD,MEM_LOAD_RETIRED.L1_HIT,MEM_LOAD_RETIRED.L2_HIT' \
	>mine.csv
expect_status 0 taskset -c 1 rawpmu stat --json -r 2 --events-file mine.csv \
	-e "$name,cpu_core/MINE/" -- true
jq -es 'length == 2 and all(.count == null and .runs == 0 and .min == null and .max == null and
	.stddev == null and .running_ns == 0 and .enabled_ns > 0 and .partial == null)' err

# The mean leaves out a run that did not count. rawpmu's affinity is that of its next run.
expect_status 0 taskset -c 0 rawpmu stat --json -r 2 -e "$only_p" -- \
	sh -c 'taskset -pc 1 $PPID >/dev/null'
jq -e '.runs == 1 and .min > 0 and .min == .count and .running_ns < .enabled_ns' err

# On both kinds of core the name lacks a part, unless it asked for one kind.
expect_status 0 taskset -c 0 rawpmu stat --json -e "$name,$only_p,instructions:u" -- \
	taskset -c 1 true
expect_equal "partial" "$(jq -r '.count > 0 and .partial == true' err | xargs)" "true false false"

# Records, live and from a file
counts='select(.type == "enter") | .counts["'$only_p'"]'
taskset -c 1 rawpmu record -o trace.rp --count "$only_p,instructions:u" -- true
rawpmu report --json trace.rp >trace.json
expect_equal "counts on an E core" "$(jq "$counts" trace.json | sort -u)" null
jq -es 'map(select(.type == "enter")) | all(.counts["instructions:u"] > 0)' trace.json
expect_status 0 taskset -c 1 rawpmu trace -e exit_group --count "$only_p" -- true
expect_match err "^    \+ <not counted> $only_p$"
taskset -c 0 rawpmu trace --json -o trace.json -e sched_setaffinity,exit_group --count "$only_p" -- \
	taskset -c 1 true
expect_equal "a thread that moves" "$(jq -r 'select(.type == "enter" or .type == "exit") |
	"\(.counts[] != null):\(.flags | index("partial") != null)"' trace.json | xargs)" \
	"true:false true:true false:false"

expect_status 0 taskset -c 1 "$BUILD/tools/examples/measure" "$only_p" instructions:u
expect_match out "^$only_p: not counted$"
expect_match out '^instructions:u: minimum [1-9]'
