#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In one guest, the module and stepping make the same records.
. "$ROOT/tests/support/lib.sh"

ulimit -c 0

# Thread by thread, less what differs between any two runs: ids, times and results.
records()
{
	expect_status "${STATUS:-0}" env -i "$(command -v setarch)" -R "$BUILD/bin/rawpmu" \
		trace --json -o trace.json "$@"
	jq -cs 'sort_by(.tid, .seq) | .[] | select(.type != "map") |
		del(.seq, .pid, .tid, .cpu, .time_ns, .child, .old_tid, .args, .ret, .error) |
		.branches |= map(.from + ">" + .to)' trace.json
}

# agree TYPES [OPTION...] -- CMD...
agree()
{
	local type

	records "${@:2}" >module
	records --step "${@:2}" >stepped
	expect_same module stepped
	expect_no_match stepped '"gap"'
	for type in exec enter exit end $1; do
		expect_match stepped "\"type\":\"$type\""
	done
}

programs=$BUILD/tests/fixtures/step
agree 'fork signal' -- "$programs/family${BITS:-64}"
[ -z "${BITS-}" ] || exit 0

agree 'fork signal' -- "$programs/threads64"
[ -n "${REAL-}" ] || exit 0

agree 'fork signal' -j any_ret,ind_call,ind_jmp -- "$programs/threads64"
agree '' -- "$(command -v sort)" --parallel=1 -S 1M "$ROOT/README.md"
# Its handler for SIGXFSZ removes the output, and raises the signal again.
cp "$ROOT/README.md" text
STATUS=153 agree signal -- "$(command -v prlimit)" --fsize=100 "$(command -v gzip)" text
