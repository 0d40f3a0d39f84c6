#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Arguments, the three streams and the exit status are the command's own.

. "$ROOT/tests/guest/emulator/lib.sh"

# shellcheck disable=SC2016,SC1003
arguments=('' ' two  words ' "it's" '"$HOME" `id` \' $'line\n\n' '*' -- --cpu 'a,b=c'
	"$(printf '%b' "$(printf '\\0%03o' {1..255})")")
printf '%s\0' "${arguments[@]}" >arguments.sent
head -c 3000000 /dev/urandom >input

cat >guest <<'END'
printf '%s\0' "$@" >arguments.received
sleep 1000 &
tee /dev/stderr </dev/stdin
exit 42
END

# The reader starts only when the command has ended.
{
	status=0
	"${RUN[@]}" -- sh guest "${arguments[@]}" <input 2>stderr || status=$?
	echo "$status" >status
} | { wait_until test -s stderr && wait_until cmp -s input stderr; cat >stdout; }

expect_equal "the exit status" "$(cat status)" 42
expect_same arguments.sent arguments.received
expect_same input stdout
expect_same input stderr

expect_error 125 'no CPU model "z80".* skylake' "${RUN[@]}" --cpu z80 -- true
expect_error 125 'no kernel "2\.6".* 6\.12' "${RUN[@]}" --kernel 2.6 -- true
expect_error 125 'smp takes a number' "${RUN[@]}" --smp 0 -- true
expect_error 125 'no command' "${RUN[@]}" --
