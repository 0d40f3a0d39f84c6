#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Diverted returns, calls and jumps are stopped, however short the history is.

# shellcheck source=tests/guest/gate/lib.sh
. "$ROOT/tests/guest/gate/lib.sh"

# expect_stopped REGEX ARGUMENT...
expect_stopped()
{
	expect_report 137 "killed at $1" rawpmu guard "${@:2}"
	expect_equal "the output of ${*:2}" "$(cat out)" ''
}

# Unguarded, each way works.
for way in system execvp later thread write call jump; do
	expect_equal "the output of $way" "$("$diverted" $way || true)" reached
done

expect_stopped "clone3?, rule 'return': .* -> system\+0x0$" "$diverted" system
expect_stopped "execve, rule 'return': a return address that follows no call" "$diverted" execvp
for way in later thread; do
	expect_stopped "execve, rule 'return': .*: ret return_into" "$diverted" $way
	expect_match err '^  earlier  getppid\(\)$'
done
expect_stopped "write, rule 'return'" -e write "$diverted" write
expect_stopped "execve, rule 'call': .*: ind_call by_call" "$diverted" call
expect_stopped "execve, rule 'jump': .*: ind_jmp jump_to\+0x0" "$diverted" jump
expect_stopped "execve, rule 'return': .*: ret return_into" "$diverted" crowd
expect_stopped "execve, rule 'call': .* -> other_halves\+0x1$" "$diverted" behind-patch
