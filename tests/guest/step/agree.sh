#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In one guest, the module and stepping make the same records.
. "$ROOT/tests/support/lib.sh"

ulimit -c 0

# Process by process, less what differs between any two runs: ids, times and results.
# An empty environment saves the dynamic linker much work.
records()
{
	expect_status 0 env -i "$(command -v setarch)" -R "$BUILD/bin/rawpmu" \
		trace --json -o trace.json "$@"
	jq -cs '.[0].pid as $first | sort_by(.pid != $first, .seq) | .[] |
		select(.type != "map") |
		del(.seq, .pid, .tid, .cpu, .time_ns, .child, .old_tid, .args, .ret) |
		.branches |= map(.from + ">" + .to)' trace.json
}

program=$BUILD/tests/fixtures/step/family${BITS:-64}
records -- "$program" >module
records --step -- "$program" >stepped
expect_same module stepped
expect_no_match stepped '"gap"'
for type in exec enter exit fork signal end; do
	expect_match stepped "\"type\":\"$type\""
done
