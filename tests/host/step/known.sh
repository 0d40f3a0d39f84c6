#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stepping gives the known programs' exact histories, and needs no root.
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known
rawpmu=(rawpmu)

# exact PROGRAM [OPTION...]
exact()
{
	expect_status 0 "${rawpmu[@]}" trace --step --json "${@:2}" -- "$known/$1"
	# Stepping keeps more open calls than these programs ever have.
	"$known/check" --stack 64 --depth 32 "${@:2}" "$known/$1.expect" err || fail "wrong records for $*"
}

for program in known other i386 int80; do
	exact "$program"
done
for filter in any_call any_ret ind_call ind_jmp call cond call_stack cond,any_ret,u; do
	exact small -j "$filter"
done
exact small -e getppid,exit_group
exact int80 -e getppid
exact small --depth 5
exact small --depth 5 -j call_stack

if [ "$(id -u)" = 0 ]; then
	# The build may lie where no other user can reach it.
	mkdir bin
	cp "$BUILD/bin/rawpmu" bin
	cp -r "$BUILD/lib" "$known" .
	chmod -R a+rX .
	known=$PWD/known
	rawpmu=(as_nobody bin/rawpmu)
	exact small
fi
