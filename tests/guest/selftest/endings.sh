#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What selftest says when it cannot start, and leaves when it cannot finish.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

is_as_before()
{
	rawpmu status | cmp -s - before
}

# Leaves it stopped once its first check has begun, with its process id in $pid.
start_and_stop()
{
	rm -f progress
	mkfifo progress
	rawpmu selftest "$@" >out 2>progress &
	pid=$!
	exec 3<progress
	while read -r line <&3 && [[ $line != *"check 1 of"* ]]; do :; done
	kill -STOP "$pid"
}

expect_incomplete()
{
	local status=0

	kill -CONT "$pid"
	wait "$pid" || status=$?
	expect_equal "the status" "$status" 1
	expect_match out '^  restored +NOT RUN$'
	expect_match out '^result +INCOMPLETE: '
	is_as_before || fail "something is left: $(rawpmu status)"
}

rawpmu status >before

start_and_stop --time-limit 3
sleep 3
expect_incomplete

start_and_stop
kill -TERM "$pid"
expect_incomplete

start_and_stop
kill -KILL "$pid"
wait_until is_as_before
expect_equal "the watchdog" "$(cat /proc/sys/kernel/nmi_watchdog)" 1

expect_status 0 taskset -c 1 rawpmu selftest Migration
expect_match out '^cpu, on CPU 1: '
expect_match out '^  migration +not verified +there is only one CPU'
expect_match out '^result +passed: 0 ok, 0 failed, 1 not verified, 0 n/a, 0 not run'

expect_error 2 "there is no check 'nonesuch'" rawpmu selftest nonesuch
expect_error 1 'selftest needs root' as_nobody rawpmu selftest
expect_error 1 'selftest needs root: .*CAP_SYS_RAWIO' \
	setpriv --bounding-set=-sys_rawio rawpmu selftest
rmmod rawpmu
expect_error 1 'modprobe rawpmu' rawpmu selftest
