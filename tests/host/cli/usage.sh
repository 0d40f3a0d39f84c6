#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Help, mistakes on the command line, and --step. Needs no module.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known

expect_status 0 rawpmu --version
expect_match out '^rawpmu [0-9]+\.[0-9]+\.[0-9]+$'
expect_status 0 rawpmu --help
mapfile -t commands < <(awk '/^  [a-z]/ { print $1 }' out)
[[ " ${commands[*]} " == *" trace "* ]] || fail "the help does not list trace"
for command in "${commands[@]}"; do
	expect_status 0 rawpmu "$command" --help
	expect_match out "^Usage: rawpmu $command"
	rawpmu help "$command" >again
	expect_same out again
done
expect_error 1 'cannot write.*No space' sh -c 'rawpmu --help >/dev/full'

expect_error 2 'no command' rawpmu
expect_error 2 "unknown command 'tarce'" rawpmu tarce
expect_error 2 'unknown command .a\\n\\x1b\\xff' rawpmu $'a\n\e\xff'
expect_error 2 "unexpected argument 'x'" rawpmu status x
expect_error 2 "'--json' takes no value" rawpmu status --json=yes
expect_error 2 'one thread id' rawpmu snapshot
for tid in 0 1x '' ' 1' +1 0x 2147483648 4294967297 99999999999999999999; do
	expect_error 2 'TID must be a number' rawpmu snapshot "$tid"
done

# refused MESSAGE OPTION...
refused()
{
	expect_error 125 "$1" rawpmu trace "${@:2}" -- touch ran
	[ ! -e ran ] || fail "the command ran despite ${*:2}"
}

expect_error 125 'nothing to trace' rawpmu trace
expect_error 125 "'-e' needs a value" rawpmu trace -e
expect_error 125 '--user goes with a command' rawpmu trace --user root -p 1
# shellcheck disable=SC2016
expect_error 125 'this tracer' sh -c 'exec rawpmu trace -p $$'
refused 'not both' -p 1
refused 'give -a or a command, not both' -a
refused '--tree goes with -p only' --tree
refused '-G takes one cgroup' -G one -G two
refused 'not an empty one' -G ''
refused 'empty item' -p 1,,2
expect_error 125 'only one of -p, -G and -a' rawpmu trace -a -p 1
expect_error 125 '--user goes with a command, not with -G' rawpmu trace --user root -G unit
expect_error 125 '-a needs the module' rawpmu trace --step -a
expect_error 125 '--tree needs the module' rawpmu record -o file --step --tree -p 1
expect_error 125 '--step takes one process with -p, not 2' rawpmu trace --step -p 1,2,1
refused "unknown option '-Z'" -Z
refused "'--frob'" --frob
refused "unknown syscall 'raed'" -e write,raed
refused 'empty item' -e read,,write
refused "from 0 to 1023, not '1024'" -e 1024
refused "unknown branch filter 'calls'" -j u,calls
refused 'call_stack goes with no other' -j call_stack -j cond
refused "from 0 to 32, not '-1'" --depth -1
refused "from 0 to 32, not '33'" --depth 33
refused 'power of two' --ring-size 5000
refused "not '128M'" --ring-size 128M
refused "not '17592186044417M'" --ring-size 17592186044417M
refused "no user 'no such'" --user 'no such'
refused "lacks the filter 'k'" --step -j any,k
refused 'timing' --step --timing
refused "cannot open 'no/file'" --step -o no/file

expect_error 127 'nonesuch: command not found' rawpmu trace --step nonesuch
expect_error 126 'Permission denied' rawpmu trace --step /dev/null
expect_status 0 rawpmu trace --step --json -o trace.json "$known/small"
"$known/check" "$known/small.expect" trace.json

# Our own failure comes before CMD's status.
expect_error 125 'cannot write to /dev/full' rawpmu trace --step -o /dev/full "$known/small"
