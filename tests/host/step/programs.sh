#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whole programs, from their exec: an exception, a core file, and inherited signal actions in both ABIs.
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

# Each thread's stack is its own, and the file has nothing of the code cache.
backtraces()
{
	rm -f core*
	(ulimit -c unlimited && expect_status 134 "$@" "$programs/threads64" crash) 2>/dev/null
	gdb -batch -ex 'thread apply all bt' "$programs/threads64" core* 2>/dev/null |
		grep -oE '\b(spin_for_ever|sleep_for_ever|crash_in_company|start_thread|\?\?) ' | sort
	readelf -n core* | grep -c 'rawpmu-step' || :
}

if [[ $(</proc/sys/kernel/core_pattern) == core* && $(ulimit -Hc) == unlimited ]]; then
	backtraces env >untraced
	expect_match untraced spin_for_ever
	expect_same untraced <(backtraces rawpmu record --step -o trace.rp --)
fi

trap '' TRAP
for bits in 64 32; do
	expect_status 0 "$programs/unaware$bits"
	stepped -- "$programs/unaware$bits"
	# The program's own calls, and none of the tracer's.
	expect_equal "the calls of rt_sigaction" \
		"$(jq 'select(.type == "enter" and .name == "rt_sigaction") | .args[0]' trace.json | xargs)" \
		'0x5 0xe'
done
