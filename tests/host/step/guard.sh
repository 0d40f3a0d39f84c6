#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guard --step stops what the module's guard stops, and no call gets past it.

# shellcheck source=tests/guest/gate/lib.sh
. "$ROOT/tests/guest/gate/lib.sh"

expect_verdict "$stopped" "killed $chain" --step "$improper" chain
expect_verdict "$passed" "allowed $chain" --step --audit "$improper" chain
expect_verdict "$stopped" "killed at mprotect, rule 'unbacked'" --step --no-jit "$improper" anon
for way in system execvp later thread call jump behind-patch; do
	expect_report 137 "killed at (execve|clone3?), rule" rawpmu guard --step "$diverted" $way
	expect_no_match out reached
done
expect_report 137 "killed at write, rule 'return'" rawpmu guard --step -e write "$diverted" write

for bits in 64 32; do
	expect_status 0 rawpmu guard --step --no-jit "$programs/ordinary-$bits"
	expect_equal "the output of ordinary-$bits" "$(cat out err)" 24
done
expect_status 3 rawpmu guard --step --record kept.rp sh -c 'echo b a | tr " " "\n" | sort; exit 3'
expect_equal "a pipeline's output" "$(cat out err)" $'a\nb'
rawpmu report -e execve kept.rp >calls
expect_match calls 'execve\(".*/sort"'
expect_error 127 'nonesuch: command not found' rawpmu guard --step nonesuch

# clone(CLONE_UNTRACED | SIGCHLD) fails with EPERM, which is 1.
expect_status 1 rawpmu guard --step /usr/bin/perl -e 'exit(syscall(56, 0x800011, 0, 0, 0, 0) < 0 ? $! : 0)'

# Without its monitor, the command goes on and its sensitive calls fail. Without its tracer, it dies.
mkfifo started go
outlive()
{
	# shellcheck disable=SC2016
	rawpmu guard --step /usr/bin/perl -e 'open F, ">started"; print F $$; close F; open F, "go";
		exec "true"; print $! + 0' >result 2>/dev/null &
	command=$(<started)
}

outlive
kill -KILL $!
wait $! 2>/dev/null || :
: >go
wait_until test -s result
expect_equal 'the errno of an exec with no monitor' "$(<result)" 38

outlive
kill -KILL "$(awk '$1 == "TracerPid:" { print $2 }' "/proc/$command/status")"
! wait $! || fail 'guard has succeeded without its tracer'
expect_no_match result .

if [ "$(id -u)" = 0 ]; then
	# The build may lie where no other user can reach it.
	mkdir bin
	cp "$BUILD/bin/rawpmu" bin
	cp -r "$BUILD/lib" "$diverted" .
	chmod -R a+rX .
	expect_report 137 "killed at execve, rule 'jump'" as_nobody bin/rawpmu guard --step ./diverted jump
fi
