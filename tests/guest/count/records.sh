#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# trace --count: chosen syscalls, a stalled reader, children, kernel mode and text.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

check_counts()
{
	"$known/check" --count instructions:u=instructions "$@" trace.json
}

rawpmu trace --json -o trace.json -e close --timing --count instructions:u -- "$known/small"
check_counts -e close "$known/small.expect"

# With a ring this small, the largest records pass through the threads' slots.
rawpmu trace --json -o trace.json --ring-size 4K --timing \
	--count "instructions:u,$taken,branches:u,cycles:u" -- "$known/known"
check_counts --count "$taken=taken" --count branches:u=branches+syscalls "$known/known.expect"

# A child starts from nothing, and a thread's records add up to all that it did.
# shellcheck disable=SC2016
rawpmu trace --json -o trace.json -e exit_group --count instructions:u,instructions:k -- \
	sh -c '"$0"; true' "$known/small"
jq -es --argjson total "$(expected small instructions)" '
	(map(select(.type == "exec"))[1]) as $exec |
	map(select(.tid == $exec.tid and .seq > $exec.seq and .type != "map") | .counts) |
	(map(.["instructions:u"]) | add) == $total and all(.["instructions:k"] > 0)' trace.json

first=$(awk '$1 == "syscall" { print $(NF - 2); exit }' "$known/small.expect")
expect_status 0 rawpmu trace --count instructions:u,cycles:k -- "$known/small"
expect_match err "^    \+ $first instructions:u, [0-9]+ cycles:k$"
expect_match err ' = -?[0-9].* <[0-9]+ cycles:k>$'

modprobe msr
rawpmu trace --json -o trace.json -e write --count r01ee:u -- taskset 1 \
	dd if=/dev/zero of=/dev/cpu/0/msr bs=8 count=1 seek=$((0x186)) oflag=seek_bytes status=none
expect_equal "the disturbed record" \
	"$(jq -r 'select(.flags | index("disturbed")) | .type' trace.json | head -n 1)" exit

expect_error 125 'twice' rawpmu trace --count cycles,cycles -- true
expect_error 125 'only 4 of the 5' rawpmu trace --count r1ee,r2ee,r4ee,r8ee,r10ee -- true
expect_error 125 'does not go with --step' rawpmu trace --step --count cycles -- true
