# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of guard's rules share.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

programs=$BUILD/tests/fixtures/gate
improper=$programs/improper-64
diverted=$programs/diverted
anon='0x[0-9a-f]+\[anon\]'
chain="at mprotect, rule 'return': .*: ret first_link\+0x1 -> last_link\+0x0$"
stopped='signal 9, page r--'
passed='exit 0, page rwx'
mprotect=(x86_64 10 0 0 4)

# expect_report STATUS REGEX CMD...: there is one verdict, and its first line matches.
expect_report()
{
	expect_status "$1" "${@:3}"
	grep -v '^  ' err >first-lines || true
	expect_match first-lines "$2"
	[ "$(wc -l <first-lines)" = 1 ] || fail "more than one verdict from ${*:3}: $(cat err)"
}

# expect_verdict OUTCOME REGEX ARGUMENT...
expect_verdict()
{
	expect_report 0 "$2" rawpmu guard "${@:3}"
	expect_equal "the outcome of ${*:3}" "$(cat out)" "$1"
}

# The count is that of the calls in ordinary.c.
expect_ordinary()
{
	expect_status 0 rawpmu guard --no-jit "$programs/ordinary-$1"
	expect_equal "the output of ordinary-$1" "$(cat out err)" 24
}
