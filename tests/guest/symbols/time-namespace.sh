#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and clocks with the tracer, the target or both in a time namespace.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

ahead=1000000
inside=(unshare --time --fork --monotonic "$ahead")

# The guest's own filesystem dates files by the guest's clock.
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp alpha.so beta.so remap "$work"
cd "$work"

# expect_clock FILE OFFSET: its last record is from just now, by a clock that is so far ahead.
expect_clock()
{
	local age

	age=$(($(cut -d . -f 1 /proc/uptime) + $2 - $(jq -s '.[-1].time_ns / 1e9 | floor' "$1")))
	((age >= -1 && age < 600)) || fail "the last record of $1 is $age s old"
}

# check OFFSET COMMAND...: it records ./remap in trace.rp.
check()
{
	local before date

	before=$(date +%s)
	"${@:2}"
	rawpmu report --json trace.rp >trace.json
	expect_equal "the functions" "$(functions trace.json | cut -d '|' -f 1)" 'alpha beta'
	expect_clock trace.json "$1"
	rawpmu export --to ctf -o trace.ctf trace.rp
	date=$(babeltrace2 --clock-seconds trace.ctf | sed -n '$s/^\[\([0-9]*\).*/\1/p')
	((date >= before && date <= $(date +%s))) || fail "CTF says $date, for a run at $before"
}

record=(rawpmu record -e 'getppid,mmap,munmap' -o trace.rp --)
check "$ahead" "${inside[@]}" "${record[@]}" ./remap
check 0 "${record[@]}" "${inside[@]}" ./remap
# Offsets count from the host's clock, so this target is outside again.
check "$ahead" "${inside[@]}" "${record[@]}" unshare --time --fork --monotonic 0 ./remap

# shellcheck disable=SC2016
rawpmu trace -e getppid -o /dev/null -- "${inside[@]}" sh -c 'rawpmu snapshot --json $$' >snapshot.json
expect_clock snapshot.json "$ahead"
