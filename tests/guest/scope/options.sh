#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Several -p, --tree, -G and -a, as the command has them.

# shellcheck source=tests/guest/scope/lib.sh
. "$ROOT/tests/guest/scope/lib.sh"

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
stop_tracing INT 0
expect_equal 'what -p traced' "$(detached)" "$(sorted "$lone" "$parent" "$grandchild")"
expect_equal 'the hint' "$(cat trace.err)" \
	'rawpmu: -p leaves out 1 child process that is running already: --tree adds all descendants'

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

# Nothing waits for a tracer of the machine, even one that is stopped.
start_tracing record -a -e write --no-args --ring-size 4K
kill -STOP "$tracer"
dd if=/dev/zero of=/dev/null bs=1 count=100 status=none
lost=$(rawpmu status --json | sed -n 's/.*"lost": *\([0-9]*\).*/\1/p')
[ "$lost" -ge 180 ] || fail "rawpmu status shows $lost lost records"
kill -CONT "$tracer"
stop_tracing INT 125
lost=$(rawpmu report --json --no-symbols trace.out | awk -F'"count":' '/"type":"lost"/ { n += $2 } END { print n }')
expect_match trace.err "^rawpmu: $lost records were lost"

kill "$lone" "$grandchild"
