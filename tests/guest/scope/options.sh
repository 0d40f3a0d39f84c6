#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Several -p, --tree, -G and -a, as the command has them.

# shellcheck source=tests/guest/scope/lib.sh
. "$ROOT/tests/guest/scope/lib.sh"

detached()
{
	sed -n 's/.*"tid":\([0-9]*\),.*"reason":"detached".*/\1/p' trace.out | sort -n | xargs
}

sorted()
{
	printf '%s\n' "$@" | sort -n | xargs
}

sleep 1000 &
lone=$!
# shellcheck disable=SC2016
sh -c 'sh -c "sleep 1000 & echo \$\$ \$! >family; wait" & wait' &
parent=$!
wait_until test -s family
read -r child grandchild <family

start_tracing trace --json -e none -p "$lone,$parent" -p "$grandchild"
expect_error 125 "process $child and its descendants: thread $grandchild is already traced" \
	rawpmu trace --tree -p "$child"
stop_tracing INT 0
expect_equal 'what -p traced' "$(detached)" "$(sorted "$lone" "$parent" "$grandchild")"
expect_equal 'the hint' "$(cat trace.err)" \
	'rawpmu: -p leaves out 1 child process that is running already: --tree adds all descendants'

echo kept >kept
expect_error 125 'process 999999' rawpmu trace -o kept -p "$lone 999999"
expect_equal 'the output of a failed attach' "$(cat kept)" kept

start_tracing trace --json -e none --tree -p "$parent"
stop_tracing TERM 0
expect_equal 'what --tree traced' "$(detached)" "$(sorted "$parent" "$child" "$grandchild")"
expect_no_match trace.err .

# The first syscall after a move is there, and later ones have names.
mkdir -p "$CGROUPS/service/part"
start_tracing trace --json -G /service/
run_known service/part
stop_tracing TERM 0
check_known
grep '"type":"enter".*"name":"execve"' trace.out >execve.json
expect_match execve.json "\"path\":\"$known/small\""
expect_match execve.json '"ip_sym":"[_a-z]*execve\+'
expect_equal processes "$(grep -o '"pid":[0-9]*' trace.out | sort -u)" "\"pid\":$known_pid"

echo "$lone" >"$CGROUPS/service/cgroup.procs"
for name in service "$CGROUPS/service" 0::/service; do
	start_tracing trace --json -e none -G "$name"
	stop_tracing INT 0
	expect_equal "what -G $name traced" "$(detached)" "$lone"
done
expect_error 125 "no cgroup $CGROUPS/nginx.service;" rawpmu trace -G nginx.service
expect_error 125 'not in the cgroup2 filesystem' rawpmu trace -G .
expect_error 125 'cgroup.procs: Not a directory' rawpmu trace -G service/cgroup.procs
expect_error 125 '-G: .* needs CAP_SYS_PTRACE' setpriv --bounding-set -sys_ptrace rawpmu trace -G service
expect_error 125 '-a: .* needs CAP_SYS_PTRACE' setpriv --bounding-set -sys_ptrace rawpmu trace -a

# A thread that another tracer has is a loss.
rawpmu trace -o /dev/null -p "$lone" &
other=$!
wait_until rawpmu snapshot "$lone" >/dev/null 2>&1
start_tracing record -e none -G service
stop_tracing INT 125
expect_match trace.err '^rawpmu: 1 thread went untraced.*another tracer'
kill "$other"
wait "$other"

# Nothing waits for a tracer of the machine, even one that is stopped.
start_tracing record -a -e write --ring-size 4K
kill -STOP "$tracer"
dd if=/dev/zero of=/dev/null bs=1 count=100 status=none
lost=$(rawpmu status --json | sed -n 's/.*"lost": *\([0-9]*\).*/\1/p')
[ "$lost" -ge 180 ] || fail "rawpmu status shows $lost lost records"
kill -CONT "$tracer"
stop_tracing INT 125
lost=$(rawpmu report --json trace.out | awk -F'"count":' '/"type":"lost"/ { n += $2 } END { print n }')
expect_match trace.err "^rawpmu: $lost records were lost"

kill "$lone" "$grandchild"
