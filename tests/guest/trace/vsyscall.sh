#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The kernel emulates the return from a vsyscall. The history has it, and guard accepts it.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

program=$BUILD/tests/fixtures/gate/vsyscall
back=$(nm "$program" | awk '$3 == "back" { print "0x" $1 }')
page=0xffffffffff600400

expect_status 0 rawpmu trace --json -e mprotect -o trace.json "$program"
expect_equal "the history" \
	"$(jq -r 'select(.type == "enter") | .flags[], (.branches[] | .from, .to)' trace.json | xargs)" \
	"$(printf '%s %#x %#x %s' $page $((back)) $((back - 2)) $page)"
expect_status 0 rawpmu guard "$program"
expect_equal "guard's report" "$(cat err)" ""
