#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a core file, each thread's stack is its own, and there is nothing of the code cache.
. "$ROOT/tests/support/lib.sh"

program=$BUILD/tests/fixtures/step/threads64

if [[ $(</proc/sys/kernel/core_pattern) != core* ]] || ! ulimit -c unlimited; then
	skip 'core files go elsewhere'
fi

# backtraces PREFIX...
backtraces()
{
	rm -f core*
	expect_status 134 "$@" "$program" crash 2>/dev/null
	gdb -batch -ex 'thread apply all bt' "$program" core* 2>/dev/null |
		grep -oE ' (spin_for_ever|sleep_for_ever|main|start_thread|\?\?) ' | sort
	(($(stat -c %s core*) < 40 << 20)) || fail 'the core file is as large as the cache'
}

backtraces env >untraced
backtraces rawpmu record --step -o trace.rp -- >traced
expect_same untraced traced
expect_match traced spin_for_ever
expect_match traced sleep_for_ever
