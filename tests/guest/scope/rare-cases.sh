#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The ways to name a cgroup, and what the command says when it cannot trace everything.

# shellcheck source=tests/guest/scope/lib.sh
. "$ROOT/tests/guest/scope/lib.sh"

sleep 1000 &
lone=$!

echo kept >kept
expect_error 125 'process 999999' rawpmu trace -o kept -p "$lone 999999"
expect_equal 'the output of a failed attach' "$(cat kept)" kept

mkdir -p "$CGROUPS/service"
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
expect_error 125 "process $$ and its descendants: thread $lone is already traced" \
	rawpmu trace -o /dev/null --tree -p $$
start_tracing record -e none -G service
stop_tracing INT 125
expect_match trace.err '^rawpmu: 1 thread went untraced.*another tracer'
kill "$other"
wait "$other"

# Without CAP_IPC_LOCK, -a takes the ring that it can get.
(ulimit -l 4096 && exec setpriv --bounding-set -ipc_lock rawpmu record -a -e none -o /dev/null) &
has_small_ring() { rawpmu status | grep -q ' 2097152 '; }
wait_until has_small_ring
wait_until rawpmu snapshot "$lone" >/dev/null 2>&1
kill $!
wait $!

kill "$lone"
