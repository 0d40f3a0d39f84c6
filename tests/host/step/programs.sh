#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whole programs, from their exec: an exception, and inherited signal actions in both ABIs.
. "$ROOT/tests/support/lib.sh"

programs=$BUILD/tests/fixtures/step

stepped()
{
	expect_status 0 env -i "$BUILD/bin/rawpmu" trace --step --json -o trace.json "$@"
}

stepped -j call_stack -e getppid -- "$programs/throw"
jq -r 'select(.type == "enter") | .flags + [.branches[].from_sym | sub("\\+.*"; "")] | join(" ")' \
	trace.json >stack
expect_match stack '^survive main .* _start$'

trap '' TRAP
for bits in 64 32; do
	expect_status 0 "$programs/unaware$bits"
	stepped -- "$programs/unaware$bits"
	# The program's own calls, and none of the tracer's.
	expect_equal "the calls of rt_sigaction" \
		"$(jq 'select(.type == "enter" and .name == "rt_sigaction") | .args[0]' trace.json | xargs)" \
		'0x5 0xe'
done
