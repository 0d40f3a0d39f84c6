#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A trace from any architecture reports on this one. Each fixture is of "ls /sys/kernel",
# on an emulator but for x86's. Beside it is what strace showed there of two of its calls.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

for abi in x86_64 aarch64 ppc64le; do
	fixture=$ROOT/tests/fixtures/trace-files/ls-$abi
	rawpmu report -e openat -e ioctl "$fixture.rp" >text 2>/dev/null
	expect_equal "$abi: the calls that strace showed" \
		"$(grep -oFf "$fixture.strace" text | sort)" "$(sort "$fixture.strace")"
	expect_no_match text "^\[[0-9]+ $abi\]|\] (mmap|close)\("

	rawpmu report --json "$fixture.rp" >json 2>/dev/null
	expect_equal ABI "$(jq -r '.abi // empty' json | sort -u)" "$abi"
	calls=$(jq -r 'select(.type == "enter" and .name == "openat") | .name' json | wc -l)
	rawpmu report -c -e openat "$fixture.rp" >totals 2>/dev/null
	expect_match totals " $calls +[0-9]* +openat$"

	for format in perf perfetto ctf dot folded; do
		expect_status 0 rawpmu export --to "$format" -o "$abi.$format" "$fixture.rp"
	done
	expect_match "$abi.perfetto" '"name":"openat"'
done

# Power's alone, so it means nothing in the others' traces.
expect_status 0 rawpmu report -e swapcontext "$fixture.rp"
expect_error 2 "unknown syscall 'swapcontext'" rawpmu report -e swapcontext "${fixture%-*}-aarch64.rp"
rawpmu report "$fixture.rp" >text 2>/dev/null
expect_match text '> call +.* -> _Exit\+0x8$'
