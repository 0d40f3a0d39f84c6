#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# tests/run reads its plan, counts failures and skips, and resumes. Every assertion can
# fail. A copy of the runner runs small scripts, with a guest that never boots.

. "$ROOT/tests/support/lib.sh"

# shellcheck disable=SC2016
script()
{
	mkdir -p "copy/${1%/*}"
	printf '#!/bin/sh\n. "$ROOT/tests/support/lib.sh"\n%s\n' "$2" >"copy/$1"
	chmod +x "copy/$1"
}

# expect_run STATUS TOTALS ARGUMENT...
expect_run()
{
	rm -f "$RAN"
	touch "$RAN"
	expect_status "$1" copy/tests/run "${@:3}"
	expect_equal "the last line" "$(tail -n 1 out)" "$2"
}

# expect_ran TESTS ARGUMENT...: which of the two counted tests really run.
expect_ran()
{
	expect_run 0 '1 passed, 1 skipped, 0 failed' "${@:2}"
	expect_equal "what ran" "$(sort "$RAN" | xargs)" "$1"
}

export RAWPMU_CACHE=$PWD/cache RAN=$PWD/ran BREAK=$PWD/break EDIT=$PWD/edit
mkdir -p copy/tests/support copy/tools/setup
cp "$ROOT/tests/run" copy/tests
cp -r "$ROOT"/tests/support/{lib.sh,runner} copy/tests/support
cp "$ROOT/tools/setup/lib.sh" copy/tools/setup
(cd "$ROOT" && cp --parents tests/vm/lib.sh tests/vm/cross/models "$OLDPWD/copy")
script tools/setup/packages true
script tests/vm/build true
script tests/vm/run 'exit 125'

echo "failures"
script tests/host/good/variable "expect_equal COLOUR \"\$COLOUR\" red"
script tests/host/good/error 'expect_error 1 missing cat missing'
script tests/host/bad/status 'expect_status 1 true'
script tests/host/bad/equal 'expect_equal it a b'
script tests/host/bad/match 'echo a >file; expect_match file b'
script tests/host/bad/no-match 'echo a >file; expect_no_match file a'
script tests/host/bad/no-file 'expect_no_match file a'
script tests/host/bad/same 'echo a >a; echo b >b; expect_same a b'
script tests/host/bad/error 'expect_error 1 missing cat missing missing'
script tests/host/bad/mode true
chmod -x copy/tests/host/bad/mode
script tests/guest/slow 'sleep 1000'
cat >copy/tests/plan <<'END'
good	quick	host	-	COLOUR=red host/good/*
bad	all	host	-	host/bad/*
slow	all	host	-	--limit=1 guest/slow
lost	all	a|b	6.12	host/good/error
END
expect_run 0 '2 passed, 0 skipped, 0 failed'
# Eight bad tests, a slow one, and two guests that each lose a test and fail.
expect_run 1 '2 passed, 0 skipped, 13 failed' --all
expect_match out 'FAILED guest/slow in slow-host: over its time limit'
expect_run 1 '0 passed, 0 skipped, 2 failed' lost-b
expect_error 2 'no such stage' copy/tests/run absent
expect_error 2 'no test matches' copy/tests/run --on host 'absent/*'

echo "groups, order and choosing"
cat >copy/tests/plan <<'END'
last	host/bad/e*l
group	some	host/bad/{equal,same} \
		host/good/*
one	quick	host	-	@some !host/good/error host/bad/same
two	all	host	-	host/** !@some !host/bad/m*
three	all	host	-	host/bad/m* guest/* host/good/error
END
expect_status 0 copy/tests/run --list one two
expect_equal "the stages" "$(cat out)" "one-host: host/bad/same host/good/variable host/bad/equal
two-host: host/bad/error host/bad/no-file host/bad/no-match host/bad/status"
expect_status 0 copy/tests/run --list good
expect_equal "a folder's tests" "$(cat out)" "one-host: host/good/variable
three-host: host/good/error"
script tests/guest/new/forgotten true
expect_error 2 'tests/guest/new/forgotten is in no stage' copy/tests/run --list
echo 'last host/bad/same' | cat - copy/tests/plan >plan
cp plan copy/tests
expect_error 2 'must run last' copy/tests/run --list
echo 'one quick host - @absent' >copy/tests/plan
expect_error 2 'no group @absent' copy/tests/run --list

echo "skips"
rm -r copy/tests/{host,guest}/*
script tests/host/first "echo first >>$RAN; sleep 1; [ ! -e $BREAK ]; [ ! -e $EDIT ] || : >\$ROOT/edited"
script tests/guest/second "echo second >>$RAN; skip no moon; false"
stages=$'first quick host - host/first\nsecond all host - guest/second'
for line in '' 'skip guest/second host:* no sun' 'skip guest/second zen4:* no moon' \
	'skip host/first host:* no moon'; do
	printf '%s\n' "$line" "$stages" >copy/tests/plan
	expect_run 1 '0 passed, 0 skipped, 1 failed' second
	expect_match out 'the plan expects no such skip: no moon'
done
printf '%s\n' 'skip guest/second zen4:*|host:* no moon' "$stages" >copy/tests/plan
expect_run 0 '0 passed, 1 skipped, 0 failed' second
expect_match out '^ok +second-host .* 0 passed, 1 skipped$'
expect_match out '^ +1 guest/second: no moon$'

for kind in "plain folder" "git checkout"; do
	echo "resuming in a $kind"
	if [ "$kind" = "git checkout" ]; then
		echo /build/ >copy/.gitignore
		git -C copy init -q
		git -C copy add .
	fi
	rm -r cache
	expect_run 0 '1 passed, 0 skipped, 0 failed'
	expect_ran second --all --resume
	expect_match out '^resumed first-host +[1-9][0-9]* s'
	touch copy/tests/host/first
	expect_ran '' --all --resume
	expect_match out '^took [0-9]+ s; the 2 stages add up to [1-9][0-9]* s, including 2 resumed$'
	expect_match out '^ +1 guest/second: no moon$'
	CASES=some expect_ran 'first second' --all --resume

	# Without --resume everything runs, and a failure cancels an earlier pass.
	touch "$BREAK"
	expect_run 1 '0 passed, 1 skipped, 1 failed' --all
	rm "$BREAK"
	expect_ran first --all --resume

	echo "$kind" >copy/new-file
	expect_ran 'first second' --all --resume
	echo '# changed' >>copy/tests/vm/run
	touch "$EDIT"
	expect_run 0 '1 passed, 0 skipped, 0 failed'
	rm "$EDIT" copy/edited
	# That pass was of a tree that changed under it.
	expect_ran 'first second' --all --resume
done
