#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# guard's rules on other kinds of program, and on rarer ways to reach injected code.

# shellcheck source=tests/guest/gate/lib.sh
. "$ROOT/tests/guest/gate/lib.sh"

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
expect_report 0 "allowed at mprotect, rule 'gap'" \
	rawpmu guard --audit "$programs/caller" take-recorder "${mprotect[@]}"

for way in patch memfd; do
	expect_report 137 "killed at [a-z]+, rule 'unbacked'" rawpmu guard --no-jit "$diverted" $way
done
