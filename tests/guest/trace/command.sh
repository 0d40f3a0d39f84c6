#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command's JSON is exact, and killing it leaves a module that unloads.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known
program=${PROGRAM:-int80}

rawpmu trace --json -o trace.json -- "$known/$program"
"$known/check" "$known/$program.expect" trace.json

mkfifo input output
rawpmu trace -o /dev/null -- cat <input >output &
tracer=$!
exec 3>input 4<output

echoes()
{
	echo "$1" >&3
	read -r answer <&4
	expect_equal "the target's answer" "$answer" "$1"
}

echoes traced
expect_error 1 'in use' rmmod rawpmu
kill -KILL "$tracer"
expect_status 137 wait "$tracer"
echoes alone
rmmod rawpmu
echoes 'without the module'
