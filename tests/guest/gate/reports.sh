#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a verdict says, and guard --record.

# shellcheck source=tests/guest/gate/lib.sh
. "$ROOT/tests/guest/gate/lib.sh"

depth=$(cat /sys/devices/cpu/caps/branches)
nobody=$(id -u nobody)

# On AMD, branches of a mispredicted path take up entries, and are left out.
least=$depth
! grep -q AuthenticAMD /proc/cpuinfo || least=$((depth * 3 / 4))

expect_report 137 "killed at execve, rule 'return'" rawpmu guard -u nobody "$diverted" later
expect_match err '^  time     20[0-9-]+T[0-9:.]+Z$'
expect_match err "^  process  [0-9]+ \"diverted\", uid $nobody$"
expect_match err '^  call     execve\("/bin/echo", \["echo", "reached"\], 0x[0-9a-f]+\)$'
expect_match err '^    ! ret +return_into\+0x[0-9a-f]+ -> echo_later\+0x0$'
shown=$(grep -c '^    [ !] .* -> ' err)
((shown >= 2 * least && shown <= 2 * depth)) || fail "two histories of $depth have $shown branches"

before=$(date +%s)
expect_status 137 rawpmu guard --json -o verdicts -u nobody "$diverted" later
jq -se --argjson uid "$nobody" --argjson depth "$depth" --argjson least "$least" \
	--argjson before "$before" --argjson after "$(date +%s)" 'length == 1 and (.[0] |
	.comm == "diverted" and .uid == $uid and .path == "/bin/echo" and .argv == ["echo", "reached"] and
	(.args | length) == 6 and (.branches | length | . >= $least and . <= $depth) and
	(.time | sub("\\..*"; "Z") | fromdate | . >= $before and . <= $after) and
	.earlier.name == "getppid" and .earlier.time_ns < .time_ns and
	.branch.to_sym == "echo_later+0x0" and (.branch as $cause | .earlier.branches | index($cause)))' verdicts

# The line that a verdict offers lets that target pass, and no other.
rawpmu learn -o profile -- "$diverted" plain >/dev/null 2>&1
jq -r .allow verdicts >>profile
expect_status 0 rawpmu guard --audit --json -o verdicts --profile profile "$diverted" later
jq -se 'all(.rule != "return")' verdicts
expect_report 137 "rule 'return'" rawpmu guard --profile profile "$diverted" thread

# A thread answers for a branch only at its next verdict.
expect_report 0 "allowed at getuid, rule 'return'" rawpmu guard --audit -e getuid "$diverted" later

# The recording has every call with its arguments, up to the one that was stopped.
expect_report 137 "rule 'return'" rawpmu guard --record trace "$diverted" later
expect_equal "the recording's mode" "$(stat -c %a trace)" 600
expect_status 0 rawpmu report --json trace
jq -se 'any(.type == "enter" and .name == "getppid" and any(.branches[]; .to_sym == "echo_later+0x0")) and
	(map(select(.type == "exit")) | last | .name == "execve" and .path == "/bin/echo" and .ret < 0) and
	(last | .type == "end" and .reason == "killed")' out

# It has the calls that a plain recording has.
calls()
{
	rawpmu report --json "$1" | jq -r 'select(.type == "enter") | .name + " " + (.path // "")'
}
expect_status 0 rawpmu record -o plain -- "$diverted" plain
expect_status 0 rawpmu guard --record trace "$diverted" plain
calls plain >expected
calls trace >recorded
expect_same expected recorded

# Protection outlasts a recording that cannot be written.
expect_status 125 rawpmu guard --record /dev/full "$diverted" later
expect_match err 'cannot write to /dev/full.*No space'
expect_match err "killed at execve, rule 'return'"
expect_equal "the output" "$(cat out)" ''

echo kept >trace
expect_error 127 'command not found' rawpmu guard --record trace nonesuch
expect_error 125 'a file of its own' rawpmu guard --record trace -o ./trace true
expect_equal "the file of a run that did not start" "$(cat trace)" kept
expect_error 125 "cannot open 'absent/trace'" rawpmu guard --record absent/trace touch ran
[ ! -e ran ] || fail "the command ran without its recording"
