#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What guard stops, reports and leaves alone. With QUICK=yes, only the first half.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

programs=$BUILD/tests/fixtures/gate
improper=$programs/improper-64
anon='0x[0-9a-f]+\[anon\]'
chain="at mprotect, rule 'return': .*: ret first_link\+0x1 -> last_link\+0x0$"
stopped='signal 9, page r--'
passed='exit 0, page rwx'
mprotect=(x86_64 10 0 0 4)

# expect_verdict OUTCOME REGEX ARGUMENT...: guard writes one line.
expect_verdict()
{
	expect_error 0 "$2" rawpmu guard "${@:3}"
	expect_equal "the outcome of ${*:3}" "$(cat out)" "$1"
}

# The count is that of the calls in ordinary.c.
expect_ordinary()
{
	expect_status 0 rawpmu guard --no-jit "$programs/ordinary-$1"
	expect_equal "the output of ordinary-$1" "$(cat out err)" 24
}

expect_verdict "$stopped" "killed $chain" "$improper" chain
expect_verdict "$passed" "allowed $chain" --audit "$improper" chain
expect_verdict "$passed" "allowed at mprotect, rule 'unbacked': .*: ind_jmp $anon -> goal" \
	"$improper" anon
expect_verdict "$stopped" "killed at mprotect, rule 'unbacked'" --no-jit "$improper" anon

expect_status 137 rawpmu guard --json -o verdicts --user nobody "$improper" chain-alone
jq -se 'length == 1 and (.[0] | .type == "verdict" and .action == "killed" and .rule == "return" and
	.name == "mprotect" and .abi == "x86_64" and .pid == .tid and .branch.kind == "ret" and
	.branch.from_sym == "first_link+0x1" and .branch.to_sym == "last_link+0x0")' verdicts

# 1 is EPERM.
expect_error 1 "denied at mprotect, rule 'gap'" \
	rawpmu guard "$programs/caller" take-recorder "${mprotect[@]}"

expect_ordinary 64
expect_ordinary 32
expect_status 3 rawpmu guard sh -c 'echo b a | tr " " "\n" | sort | grep -P "^\w$"; exit 3'
expect_equal "a pipeline's output" "$(cat out err)" $'a\nb'

[ -z "${QUICK-}" ] || exit 0

expect_ordinary static
expect_ordinary retpoline
expect_verdict "$stopped" "killed $chain" "$programs/improper-32" chain
expect_verdict "$stopped" "killed at mprotect, rule 'return': .* -> $anon$" \
	"$improper" return-to-anon
expect_verdict "$passed" "allowed at mprotect, rule 'unbacked'" "$improper" rewritten
expect_verdict 'exit 1, page r--' "denied at mprotect, rule 'unreadable': .* -> after_truncating" \
	"$improper" truncated
expect_verdict "$stopped" "rule 'unbacked': .*: the call itself, at $anon$" \
	--no-jit "$improper" handler
for way in shared memfd written-file; do
	expect_verdict "$stopped" "killed at mprotect, rule 'unbacked'" --no-jit "$improper" $way
done
expect_error 0 "allowed at mprotect, rule 'gap'" \
	rawpmu guard --audit "$programs/caller" take-recorder "${mprotect[@]}"
