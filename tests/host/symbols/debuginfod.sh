#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and lines of stripped files from a local debuginfod, and servers that misbehave.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

servers=()
trap 'kill "${servers[@]}"' EXIT
export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1

build_id()
{
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# named URLS: the plugins' functions.
named()
{
	DEBUGINFOD_URLS=$1 rawpmu trace --step --json -o trace.json -- ./remap
	functions trace.json
}

# reported URLS ARGUMENT...: leaves the report in "out", and what rawpmu loads and connects to in "calls".
reported()
{
	DEBUGINFOD_URLS=$1 strace -o calls -e trace=openat,%network rawpmu report "${@:2}" >out
}

# The lines at which a branch enters alpha.
entry_lines()
{
	jq -r '.branches[]? | select(.to_sym == "alpha+0x0") | .to_line' "$1" | sed 's|.*/||' | sort -u
}

all='alpha beta|alpha beta beta'
line=$(addr2line -s -e alpha.so "$(nm alpha.so | awk '$3 == "alpha" { print $1 }')")
stepped record -o whole.rp -- ./remap
mkdir served
cp alpha.so beta.so remap served

LD_PRELOAD=$programs/loopback.so debuginfod -d :memory: -c 1 -F served >server.log 2>&1 &
servers+=($!)
wait_until test -s port
url=http://127.0.0.1:$(<port)
for file in alpha.so beta.so remap; do
	wait_until curl -sfo /dev/null "$url/buildid/$(build_id $file)/debuginfo"
done

echo "no server is asked for files that are whole, nor without the variable"
reported "$url" --lines whole.rp
expect_no_match calls 'debuginfod|socket'
strip alpha.so beta.so remap
stepped record -o stripped.rp -- ./remap
for urls in '' ' '; do
	reported "$urls" --lines stripped.rp
	expect_match calls libdw
	expect_no_match calls 'debuginfod|socket'
	expect_no_match out 'alpha\+'
done

echo "report and trace get functions and lines"
reported "$url" --json --lines stripped.rp
expect_match calls 'connect.*127\.0\.0\.1'
expect_equal "the functions" "$(functions out)" "$all"
expect_equal "alpha's line" "$(entry_lines out)" "$line"
rm -r cache
expect_equal "the functions" "$(named "$url")" "$all"

echo "a file that has only its functions gets its lines"
strip -g -o alpha.so served/alpha.so
DEBUGINFOD_URLS=$url rawpmu trace --step --json --lines -o trace.json -- ./remap
expect_equal "alpha's line" "$(entry_lines trace.json)" "$line"
strip alpha.so

echo "a file of another build is not used"
mkdir -p "wrong/buildid/$(build_id alpha.so)" "wrong/buildid/$(build_id beta.so)"
cp served/beta.so "wrong/buildid/$(build_id alpha.so)/debuginfo"
cp served/beta.so "wrong/buildid/$(build_id beta.so)/debuginfo"
expect_equal "the functions" "$(DEBUGINFOD_CACHE_PATH=$PWD/wrong-cache named "file://$PWD/wrong")" \
	'beta|beta beta'

echo "bad servers share one allowance of time, and the cache still serves"
"$ROOT/tests/fixtures/symbols/slow-server.py" >requests 2>slow.log &
servers+=($!)
wait_until test -s requests
slow=http://127.0.0.1:$(head -n 1 requests)

# misbehave HOW MOST-FILES-ASKED-FOR FUNCTIONS: the program's own file is the first to be needed.
misbehave()
{
	mkdir "$1"
	cd "$1"
	cp -r ../{alpha.so,beta.so,remap,cache} .
	rm -r "cache/$(build_id remap)"
	[ "$3" = "$all" ] || rm -r cache
	expect_equal "with a $1 server, the functions" \
		"$(DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_TIMEOUT=1 named "$slow/$1")" "$3"
	[ "$(grep "^/$1" ../requests | sort -u | wc -l)" -le "$2" ] || fail "a $1 server is asked too often"
}

misbehave silent 1 "$all" &
silent=$!
misbehave trickle 1 '|' &
trickle=$!
(misbehave late 2 '|')
wait $silent
wait $trickle
expect_match requests "^/silent/buildid/$(build_id remap)/debuginfo$"
