#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the options of rawpmu trace do to its records, and the examples.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known

# exact PROGRAM OPTION...: the checker takes the same options.
exact()
{
	expect_status 0 rawpmu trace --json -o trace.json "${@:2}" -- "$known/$1"
	"$known/check" "${@:2}" "$known/$1.expect" trace.json
}

# holds EXPRESSION: jq's, over the array of trace.json's records.
holds()
{
	jq -se "$1" trace.json >/dev/null || fail "not true: $1"
}

exact small
exact small --depth 5 -j any_call,any_ret
exact int80 -e getpid,close
exact i386 --depth 2

# The text has the same calls and branches as the expectation.
expect_status 0 rawpmu trace --no-symbols --depth 1 --no-exit -- "$known/small"
awk '$1 == "branch" { last = $3 " -> " $4 } $1 == "syscall" { print $3; if (last) print last }' \
	"$known/small.expect" >wanted
sed -nE '/\+\+\+/q; s/^\[[0-9]+\] (\w+)\(.*\)$/\1/p; s/^    [> ] (0x)/\1/p' err >got
expect_same got wanted

expect_status 1 rawpmu trace -e openat,write -o text -- cat nonesuch
expect_match text '^\[[0-9]+\] --- exec "cat" ---$'
expect_match text '^\[[0-9]+\] --- path="/.*/cat", argv=\["cat", "nonesuch"\] ---$'
expect_match text 'openat\(AT_FDCWD, "nonesuch", O_RDONLY\) = -1 ENOENT \(No such file or directory\)$'
expect_match text '^\[[0-9]+\] \+\+\+ exited with 1 \+\+\+$'
expect_no_match text mmap

rawpmu trace --json --timing --depth 2 -o trace.json -- "$known/small"
holds '[.[].branches[]] | length > 0 and all(has("mispredicted"))'

# A stalled reader: all arrives, or with --drop all is counted.
stalled()
{
	rm -f trace.json ran
	# shellcheck disable=SC2016
	rawpmu trace --json --no-symbols --no-exit --ring-size 4K -e write -o - "$@" -- \
		sh -c 'i=0; while [ $((i += 1)) -le 500 ]; do echo; done >/dev/null; : >ran' |
		{ "${stall[@]}"; cat >trace.json; }
}
stall=(sleep 2)
stalled
holds 'map(select(.type == "enter")) | length == 500'
stall=(wait_until test -e ran)
stalled --drop
holds 'any(.type == "lost") and (map(.count // 1) | add) == 502'

name=$'a"\\\n\e\xff\xc3\xa9'
cp /bin/true "$name"
rawpmu trace --json -e exit -o trace.json -- "./$name"
holds '.[0].comm == "a\"\\\n\u001b\\xff\u00e9"'
rawpmu trace -e exit -o text -- "./$name"
grep -qF 'exec "a\"\\\n\x1b\xffé"' text || fail "the name is not escaped: $(head -1 text)"

awk '$1 == "branch" { last = $3 " -> " $4 }
	$1 == "syscall" && last { print "syscall " $2 " after " last }' "$known/small.expect" >wanted
for example in monitor ptrace-monitor; do
	expect_status 0 "$BUILD/tools/examples/$example" "$known/small"
	cut -d ' ' -f 3- out >got
	expect_same got wanted
	expect_status 3 "$BUILD/tools/examples/$example" sh -c 'exec sh -c "exit 3"'
done
