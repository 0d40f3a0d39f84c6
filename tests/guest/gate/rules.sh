#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What guard stops, reports and leaves alone.

# shellcheck source=tests/guest/gate/lib.sh
. "$ROOT/tests/guest/gate/lib.sh"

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
expect_report 1 "denied at mprotect, rule 'gap'" \
	rawpmu guard "$programs/caller" take-recorder "${mprotect[@]}"

expect_ordinary 64
expect_ordinary 32
expect_status 3 rawpmu guard sh -c 'echo b a | tr " " "\n" | sort | grep -P "^\w$"; exit 3'
expect_equal "a pipeline's output" "$(cat out err)" $'a\nb'

# The signal comes while the call waits for guard. A call that blocks by itself still gets EINTR, 4.
expect_status 0 rawpmu guard "$programs/caller" interrupt-wait "${mprotect[@]}"
expect_status 4 rawpmu guard -e pause "$programs/caller" interrupt-wait x86_64 34
