#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# tests/run counts every kind of failure, and every assertion can fail. A copy
# of it runs a plan of small scripts, with a guest that never boots.

. "$ROOT/tests/support/lib.sh"

script()
{
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n. "$ROOT/tests/support/lib.sh"\n%s\n' "$2" >"copy/$1"
	chmod +x "copy/$1"
}

mkdir -p copy/tests/{support,vm,good,bad} copy/tools/setup
cp "$ROOT"/tests/{run,run-stage} copy/tests
cp "$ROOT/tests/support/lib.sh" copy/tests/support
cp "$ROOT/tools/setup/lib.sh" copy/tools/setup
script tools/setup/packages true
script tests/vm/build true
script tests/vm/run 'exit 125'

# shellcheck disable=SC2016
script tests/good/variable 'expect_equal COLOUR "$COLOUR" red'
script tests/good/error 'expect_error 1 missing cat missing'
script tests/bad/status 'expect_status 1 true'
script tests/bad/equal 'expect_equal it a b'
script tests/bad/match 'echo a >file; expect_match file b'
script tests/bad/no-match 'echo a >file; expect_no_match file a'
script tests/bad/no-file 'expect_no_match file a'
script tests/bad/same 'echo a >a; echo b >b; expect_same a b'
script tests/bad/error 'expect_error 1 missing cat missing missing'
script tests/bad/mode true
chmod -x copy/tests/bad/mode
script tests/slow 'sleep 1000'
cat >copy/tests/plan <<'END'
good	quick	host	-	COLOUR=red good/*
bad	all	host	-	bad/*
slow	all	host	-	--limit=1 slow
lost	all	a|b	6.12	good/error
END

expect_status 0 copy/tests/run
expect_equal "the last line" "$(tail -n 1 out)" '2 passed, 0 failed'

# Eight bad tests, a slow one, and two guests that each lose a test and fail.
expect_status 1 copy/tests/run --all
expect_equal "the last line" "$(tail -n 1 out)" '2 passed, 13 failed'
expect_match out 'FAILED slow in slow-host: over its time limit'

expect_status 1 copy/tests/run lost-b
expect_equal "the last line" "$(tail -n 1 out)" '0 passed, 2 failed'

expect_error 2 'no such stage' copy/tests/run absent
expect_error 2 'no test matches' copy/tests/run --on host 'absent/*'
