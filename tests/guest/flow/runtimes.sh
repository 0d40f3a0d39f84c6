#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runtimes that make up their own control flow run under guard with no alarm.
# The programs are built on the host, where that is quick. MODEL names the chip.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

fixtures=$ROOT/tests/fixtures/flow

if [ $# = 0 ]; then
	export GOCACHE=${GOCACHE-$PWD/cache} GOPATH=$PWD/path GO111MODULE=off GOTOOLCHAIN=local GOPROXY=off
	CGO_ENABLED=0 go build -ldflags='-s -w' -o go-static "$fixtures/runtime.go"
	CGO_ENABLED=0 GOARCH=386 go build -o go-32 "$fixtures/runtime.go"
	CGO_ENABLED=1 CC=gcc go build -buildmode=pie -ldflags=-linkmode=external -o go-cgo "$fixtures/runtime.go"
	rustc -O -C strip=symbols -o rust "$fixtures/runtime.rs"
	javac -d . "$fixtures/Hot.java"
	g++ -O2 -s -o boost "$fixtures/boost.cc" -lboost_fiber -lboost_coroutine -lboost_context
	gcc -O2 -o fibers-64 "$fixtures/fibers.c"
	gcc -O2 -m32 -o fibers-32 "$fixtures/fibers.c"
	gcc -O0 -s -static -o fibers-static "$fixtures/fibers.c"
	exec "$ROOT/tests/vm/run" --cpu "${MODEL-skylake}" -- env ROOT="$ROOT" bash "$0" in-guest
fi

# Most are made often, so that many more branches are judged than by default.
calls=futex,write,connect,getppid,access,stat,newfstatat,openat,munmap

# expect_no_alarm RULE OUTPUT CMD...: only that rule may be reported. Each fixture counts its calls.
expect_no_alarm()
{
	expect_status 0 rawpmu guard --json -o verdicts -e "$calls" -- "${@:3}"
	expect_equal "the output of ${*:3}" "$(cat out err)" "$2"
	jq -c --arg rule "$1" 'select(.rule != $rule or .action != "allowed")' verdicts >alarms
	expect_no_match alarms .
	echo "${*:3}: $(wc -l <verdicts) reports of unbacked code, after $SECONDS s"
}

for program in go-static go-32 go-cgo; do
	expect_no_alarm none 606 ./$program
done
expect_no_alarm none 28 ./rust
expect_no_alarm none 16 ./boost
for program in fibers-64 fibers-32 fibers-static; do
	expect_no_alarm none 17 ./$program
done
expect_no_alarm unbacked 404 luajit "$fixtures/runtime.lua"
expect_no_alarm unbacked 22 node --allow-natives-syntax "$fixtures/runtime.js"
expect_no_alarm unbacked '60000 2 0' java Hot
