#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A profile from any kind of recording serves guard, for each kind of build.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

WIDE=-jany_ret,ind_call,ind_jmp

# expect_view BUILD 'RECORD-OPTION...' SWAP...: normal work passes, and each of those is stopped.
expect_view()
{
	local program=$BUILD/tests/fixtures/profile/swap-$1 options swap

	echo "$1: $2"
	read -ra options <<<"$2"
	rm -f profile
	expect_status 0 rawpmu record "${options[@]}" -o learnt.rp -- "$program" log tail job spawn pipe
	expect_status 0 rawpmu learn -o profile learnt.rp
	expect_status 0 rawpmu guard --profile profile -- "$program" pipe spawn spawn job tail pipe job log
	expect_no_match err .
	for swap in "${@:3}"; do
		expect_status 137 rawpmu guard --profile profile -- "$program" log "$swap"
		# Each mmap of i386 is sensitive, and system() makes one first.
		expect_match err "killed at (clone3?|mmap), rule 'profile': .*: ind_(call|jmp) "
		expect_no_match out ^reached
	done
}

for kind in 64 32 stripped static; do
	expect_view "$kind" "$WIDE" {log,tail}-to-{system,spawn}
done
expect_view 64 "$WIDE --depth 16" {log,tail}-to-{system,spawn}
# These show the way into system(), and not the direct call of spawn().
expect_view 64 '' {log,tail}-to-system
expect_view stripped '--depth 16' {log,tail}-to-system
expect_view 64 '-e %process,%signal,mmap' {log,tail}-to-system
expect_view 64 '-e execve'

# With no learnt call of system(), any view that has clone3 stops it.
program=$BUILD/tests/fixtures/profile/swap-64
rawpmu record -o quiet.rp -- "$program" log tail
rawpmu learn -o quiet quiet.rp
expect_status 137 rawpmu guard --profile quiet -- "$program" log-to-spawn

for options in '-j any_call' '-j any,u,k' '--depth 0'; do
	# shellcheck disable=SC2086
	rawpmu record $options -o unfit.rp -- true
	expect_error 1 'cannot learn from unfit.rp: it' rawpmu learn -o unfit unfit.rp
done
