#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# guard --audit on a service that is running already.

# shellcheck source=tests/guest/gate/lib.sh
. "$ROOT/tests/guest/gate/lib.sh"

cgroup=/sys/fs/cgroup/audited
mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
mkdir $cgroup
mkfifo requests

# The service runs each way that it is sent.
# shellcheck disable=SC2016
sh -c 'while read -r way; do "$0" "$way"; done' "$diverted" <>requests >served &
service=$!
echo $service >$cgroup/cgroup.procs
trap 'kill $service; wait $service || true; rmdir $cgroup' EXIT

# request WAY REGEX: asks until the verdict shows, since the attach takes a moment.
request()
{
	echo "$1" >requests
	sleep 0.5
	grep -Eq "$2" verdicts
}

# expect_audit OPTION...
expect_audit()
{
	: >verdicts
	: >served
	rawpmu guard --audit --json -o verdicts "$@" &
	wait_until request later echo_later
	wait_until request system '"system\+0x0"'
	wait_until request call '"rule":"call"'
	kill -INT $!
	wait $!
	# Nothing but those was reported, and nothing was stopped.
	jq -se 'all(.action == "allowed" and .comm == "diverted" and .uid == 0 and
		    (.rule == "return" or .rule == "call")) and
		any(.earlier.name == "getppid" and .argv == ["echo", "reached"])' verdicts
	expect_match served reached
}

set -m
expect_audit -p $service --record trace
expect_status 0 rawpmu report -e getppid trace
expect_match out 'echo_later\+0x0'
expect_audit -G audited

expect_error 125 'needs --audit' rawpmu guard -p $service
expect_error 125 'needs --audit' rawpmu guard -G audited
expect_error 125 'not both' rawpmu guard --audit -p $service true
