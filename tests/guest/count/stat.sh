#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The options, outputs and refusals of rawpmu stat, on skylake.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

small=$(expected small instructions)

# Text, CMD's streams and its status
expect_status 0 rawpmu stat -e instructions:u -- "$known/small"
expect_match err "^ Performance counter stats for '.*small':"
expect_match err "^ +$small +instructions:u$"
expect_match err 'seconds time elapsed$'
expect_equal "notes on the watchdog" "$(grep -c 'watchdog is paused' err)" 1
expect_status 3 rawpmu stat --json -- sh -c 'echo mine; exit 3'
expect_equal "CMD's output" "$(cat out)" mine
expect_equal "the default events" "$(jq -r .event err | xargs)" \
	"cycles instructions branches branch-misses"
expect_status 137 rawpmu stat -- sh -c 'kill -KILL $$'
expect_status 127 rawpmu stat -o never -- nonesuch
[ ! -e never ] || fail "a run that never started left its output"
expect_status 125 rawpmu stat -o /dev/full -- true
expect_status 0 rawpmu stat --user nobody -- id -u
expect_equal "the user" "$(cat out)" 65534

# Columns, repeats, and a name with the separator in it
raw=cpu/event=0xb7,umask=1,offcore_rsp=0x10001/u
expect_status 0 rawpmu stat -x , -r 3 -e instructions:u -e "$raw" -- "$known/small"
expect_match err "^$small,,instructions:u,0.00%,[0-9]+,100.00,,$"
expect_match err "^$((small * (1 + 0x10001 % 251))),,\"$raw\",0.00%,"
# shellcheck disable=SC2016
expect_status 0 rawpmu stat --json -r 3 -e instructions:u -- \
	sh -c 'echo >>runs; while read -r _; do "$0"; done <runs' "$known/known"
expect_equal runs "$(wc -l <runs)" 3
jq -e --argjson each "$(expected known instructions)" \
	'.runs == 3 and .max - .min >= 2 * $each and .count > .min and .count < .max and
	 .stddev >= $each' err

# Table names, a derived preset, and the user's own file
cat >mine.json <<'END'
[{"EventName": "MY.EVENT", "EventCode": "0xee", "UMask": "0x1", "BriefDescription": "Mine"}]
END
expect_status 0 rawpmu stat --json -e my.event:u,MEM_LOAD_RETIRED.L1_HIT:u,PAPI_BR_TKN:u \
	--events-file mine.json -- "$known/small"
expect_equal "the user's event" "$(count_of err my.event:u)" $((13 * small))
expect_equal "a table's event" "$(count_of err MEM_LOAD_RETIRED.L1_HIT:u)" $((7 * small))
expect_equal "taken conditional branches" "$(count_of err PAPI_BR_TKN:u)" \
	"$(grep -c '^branch cond' "$known/small.expect")"

# CPUs and intervals
expect_status 0 rawpmu stat --json -a -A -e "instructions:u,$fast" -- "$known/known"
expect_equal "the CPUs" "$(jq -r .cpu err | xargs)" "0 1 0 1"
jq -es --argjson least "$(expected known instructions)" \
	'.[0].count + .[1].count > $least and .[3].count == .[1].count * 262144' err
expect_status 0 rawpmu stat --json -C 1 -I 100 -e cycles -- sleep 0.5
jq -es 'length >= 2 and .[0].time_ns >= 1e8 and .[1].time_ns > .[0].time_ns' err
expect_status 0 rawpmu stat -x , -I 1 -e instructions:u -- "$known/known"
expect_equal "the intervals' sum" "$(awk -F , '{ sum += $2 } END { print sum }' err)" \
	"$(expected known instructions)"

# A process, until it ends or until Ctrl-C
is_counted()
{
	rawpmu status --json | jq -es 'any(.threads == 1)' >/dev/null
}

mkfifo go
# shellcheck disable=SC2016
sh -c 'read -r _ <go; exec "$0"' "$known/known" &
wait_until grep -q '(sh) S' "/proc/$!/stat"
rawpmu stat --json -o pid.json -e instructions:u -p $! &
wait_until is_counted
echo >go
wait $!
extra=$(($(count_of pid.json instructions:u) - $(expected known instructions)))
((extra > 0 && extra < 20000)) || fail "-p counted $extra instructions too many"

sleep 1000 &
sleeper=$!
wait_until grep -q '(sleep) S' "/proc/$sleeper/stat"
rawpmu stat --json -o pid.json -e instructions:u -p $sleeper &
wait_until is_counted
kill -INT $!
wait $!
expect_equal "a sleeper's count" "$(count_of pid.json instructions:u)" 0
kill $sleeper

# Someone else's write, through Linux's msr device
modprobe msr
expect_status 0 rawpmu stat --json -C 0 -e r01ee,instructions -- \
	dd if=/dev/zero of=/dev/cpu/0/msr bs=8 count=1 seek=$((0x186)) oflag=seek_bytes status=none
jq -es '.[0].disturbed and .[0].count == null and .[1].count > 0 and .[1].disturbed == null' err

# Refusals
refused()
{
	local pattern=$1

	shift
	expect_error 125 "$pattern" rawpmu stat "$@"
}

offcore()
{
	echo "cpu/event=0xb7,umask=1,offcore_rsp=$1/"
}

refused 'nothing to count' -e cycles
refused 'not both' -a -p 1
refused 'go with a command' -a -r 2
refused 'does not go with' -I 10 --passes -- true
refused 'instructions' -e instrctions -- true
refused 'no CPU 7' -C 7 -- true
refused 'no process' --json -p 4000000
refused "cannot count '.*0x12001/'.*bit 13" -e "cycles,$(offcore 0x12001)" -- true
refused 'would count nothing' -e r01b7 -- true
refused 'at most 2' -e "$(offcore 0x10001),$(offcore 0x10002),$(offcore 0x10004)" -- true
refused 'PEBS' -e cpu/event=0xcd,umask=1,ldlat=3/ -- true
refused 'faulted.*nothing was changed' --unchecked -e "$(offcore 0x12001)" -- true
refused 'only 5 of the 32' -e "$(printf 'cycles,%.0s' {1..40})cycles" -- true

# Bit 12 is in no table, but this chip takes it.
refused 'bit 12' -e "$(offcore 0x11001)" -- true
expect_status 0 rawpmu stat --json --unchecked -e "$(offcore 0x11001)u" -- "$known/small"
expect_equal "an unchecked event" "$(jq .count err)" $((small * (1 + 0x11001 % 251)))

# The library's example. It calls one stub, which makes one syscall.
expect_status 0 "$BUILD/tools/examples/measure" instructions:u BR_INST_RETIRED.FAR_BRANCH:u
expect_match out '^instructions:u: minimum ([3-9]), median \1$'
expect_match out 'FAR_BRANCH:u: minimum 1, median 1$'

# The architectural table comes first, and only for this machine.
expect_status 0 as_nobody rawpmu events
expect_match out '^counters  cpu: perfmon v4, 4 general of 48 bits, 3 fixed of 48 bits'
expect_match out '^  instructions +c0 +architectural, present, on fixed counter 0$'
rawpmu events --json | sed -n 1,8p >table.json
jq -es '.[0].general == [0, 1, 2, 3] and .[7].event == "branch-misses" and .[7].present' table.json
rawpmu events --cpu GenuineIntel-6-3C >out
expect_no_match out '^counters '
