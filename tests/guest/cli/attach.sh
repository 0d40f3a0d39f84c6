#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rawpmu trace -p, snapshot and status on a running process, and who is turned away.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

mkfifo input
cat <>input >copied &
target=$!

is_traced()
{
	rawpmu snapshot "$1" >/dev/null 2>&1
}

is_full()
{
	grep -q pipe_write "/proc/$1/wchan"
}

expect_status 0 rawpmu status
expect_match out '^recorder +intel-legacy, 32 deep$'
expect_match out '^contexts +none$'
expect_error 1 "thread $target .*not traced.*rawpmu trace -p $target" rawpmu snapshot "$target"
expect_error 1 'thread 999999' rawpmu snapshot 999999

rawpmu trace --json -j any_call --depth 8 -o trace.json -p "$target" &
tracer=$!
wait_until is_traced "$target"
echo one >input
# Records show while the trace runs, even that of a call which blocks.
wait_until grep -q '"enter".*"name":"read"' trace.json

rawpmu snapshot --json "$target" >snapshot.json
expect_equal snapshot "$(jq -c '[.type, .tid, .branches]' snapshot.json)" \
	"$(tail -n 1 trace.json | jq -c '["snapshot", .tid, .branches]')"
expect_status 0 rawpmu snapshot "$target"
expect_match out "$(jq -r '.branches[0] | "\(.from_sym) -> \(.to_sym)"' snapshot.json |
	sed 's/+/[+]/g')"

rawpmu status --json >status.json
expect_equal context \
	"$(jq -c 'select(.type == "context") | [.pid, .comm, .threads, .filter, .depth]' status.json)" \
	"[$tracer,\"rawpmu\",1,[\"any_call\",\"u\"],8]"
expect_status 0 rawpmu status
expect_match out " $tracer +0 rawpmu +1 +8 +1048576 .* any_call,u$"
expect_error 125 "cannot attach to process $target" rawpmu trace -p "$target"

kill -INT "$tracer"
wait "$tracer"
expect_equal 'last record' "$(tail -n 1 trace.json | jq -r .reason)" detached
echo two >input
wait_until grep -q two copied
kill "$target"

# A signal lets the target go even while nobody reads our output.
yes >/dev/null &
target=$!
mkfifo unread
exec 3<>unread
rawpmu trace -o unread -p "$target" 3>&- &
tracer=$!
wait_until is_full "$tracer"
kill -INT "$tracer"
is_free() { ! is_traced "$target"; }
wait_until is_free
kill "$target"
cat unread >text 3>&- &
wait "$tracer"
exec 3>&-
wait $!
expect_match text 'detached'

mode=$(stat -c %a /dev/rawpmu)
trap 'chmod "$mode" /dev/rawpmu' EXIT
chmod 600 /dev/rawpmu
expect_error 125 'no permission.*group rawpmu' as_nobody rawpmu trace true
expect_error 1 'no permission.*group rawpmu' as_nobody rawpmu snapshot 1
expect_status 0 as_nobody rawpmu status

# Tracing ends early, twice: we say why, and still give CMD's status.
chmod 666 /dev/rawpmu
install -m 4755 /bin/sh setuid-sh
expect_error 4 'untraced.*setuid' \
	as_nobody rawpmu trace -o /dev/null ./setuid-sh -c 'sleep 1; exit 4'

mkfifo -m 666 release
install -m 666 /dev/null pid
# shellcheck disable=SC2016
as_nobody rawpmu trace -o /dev/null sh -c 'echo $$ >pid; read -r _ <release; exit 6' 2>displaced &
tracer=$!
wait_until test -s pid
rawpmu trace -o /dev/null -p "$(cat pid)" &
wait_until grep -q 'took it over' displaced
echo >release
expect_status 6 wait "$tracer"
wait $!
