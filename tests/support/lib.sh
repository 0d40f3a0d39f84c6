# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Assertions for tests in sh or bash, which begin with:  . "$ROOT/tests/support/lib.sh"
# tests/run sets $ROOT and $BUILD, and starts each test in an empty directory.

set -eu

fail()
{
	printf 'FAIL: %s\n' "$*" >&2
	exit 1
}

# skip REASON: leaves out the rest of the test. tests/plan must expect the reason.
skip()
{
	printf 'SKIP: %s\n' "$*" >&2
	exit 0
}

# expect_status N CMD...: leaves CMD's streams in the files "out" and "err".
expect_status()
{
	_wanted=$1 _status=0
	shift
	"$@" >out 2>err || _status=$?
	[ "$_status" = "$_wanted" ] && return
	tail -n 40 out err >&2
	fail "status $_status instead of $_wanted: $*"
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal()
{
	[ "$2" = "$3" ] || fail "$1 is '$2' instead of '$3'"
}

# expect_match FILE REGEX: some line matches the extended regular expression.
expect_match()
{
	grep -aqE -e "$2" "$1" && return
	tail -n 40 "$1" >&2
	fail "no line of $1 matches: $2"
}

# expect_no_match FILE REGEX
expect_no_match()
{
	_status=0
	grep -aE -m 10 -e "$2" "$1" >&2 || _status=$?
	[ "$_status" = 1 ] || fail "$1 is unreadable, or a line of it matches: $2"
}

# expect_same FILE FILE
expect_same()
{
	diff -u "$1" "$2" >&2 || fail "$1 and $2 differ"
}

# expect_error N REGEX CMD...: status N, and one line on stderr, which matches.
expect_error()
{
	_code=$1 _pattern=$2
	shift 2
	expect_status "$_code" "$@"
	expect_match err "$_pattern"
	[ "$(wc -l <err)" = 1 ] || fail "more than one line from $*: $(cat err)"
}

# wait_until CMD...: retries until CMD succeeds. Only a hang takes this long.
wait_until()
{
	_deadline=$(($(date +%s) + 150))
	until "$@"; do
		[ "$(date +%s)" -lt "$_deadline" ] || fail "never true: $*"
		sleep 0.1
	done
}

# as_nobody CMD...: in the guest, runs CMD with no group and no capability.
as_nobody()
{
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}
