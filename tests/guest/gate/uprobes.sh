#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Someone else's uprobes get no program killed, and leave its trace whole and named.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

tracing=/sys/kernel/tracing
cp "$BUILD/tests/fixtures/gate/probed" .

remove_probes()
{
	[ ! -d $tracing/events/uprobes ] || echo 0 >$tracing/events/uprobes/enable
	: >$tracing/uprobe_events
}
trap remove_probes EXIT

# probe p|r LABEL...
probe()
{
	remove_probes
	kind=$1
	shift
	for label; do
		address=$(nm probed | awk -v label="$label" '$3 == label { print $1 }')
		printf '%s %s:%#x\n' "$kind" "$PWD/probed" $((0x$address - 0x400000)) \
			>>$tracing/uprobe_events
	done
	echo 1 >$tracing/events/uprobes/enable
}

# Each branch before the mprotect, oldest first.
trace_path()
{
	expect_status 0 rawpmu trace --json -e mprotect -o trace.json ./probed
	jq -r 'select(.type == "enter") | .flags[], (.branches | reverse[] | .from_obj + ">" + .to_obj)' \
		trace.json
}

trace_path >plain
expect_equal "the number of branches" "$(wc -l <plain)" 7

probe p _start direct wrapper leaf
trace_path >emulated
expect_same plain emulated
expect_status 0 rawpmu guard --no-jit ./probed

probe p indirect return
trace_path >copied
expect_equal "the branches from copies" "$(grep -c '^\[uprobes\]+0x[0-9a-f]*>/' copied)" 4
expect_equal "the targets" "$(cut -d'>' -f2 copied)" "$(cut -d'>' -f2 plain)"
expect_status 0 rawpmu guard --no-jit ./probed

probe r leaf
trace_path >returned
expect_no_match returned 'gap|unknown'
expect_status 0 rawpmu guard --no-jit ./probed
