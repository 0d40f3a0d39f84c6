#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The README's monitor is short, and prints the right branch at each syscall.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

monitor=$BUILD/tests/readme-monitor
known=$BUILD/tests/fixtures/known/known

[ "$(wc -l <"$monitor.c")" -le 35 ] || fail "the program has outgrown the README"
awk '$1 == "branch" { last = $3 " -> " $4 }
	$1 == "syscall" && last { print "syscall " $2 " after " last }' "$known.expect" >wanted
expect_status 0 "$monitor" "$known"
cut -d ' ' -f 3- out >got
expect_same got wanted
