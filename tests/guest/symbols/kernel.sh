#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and kinds of kernel branches, against /proc/kallsyms and the processor's own filters.
# EVERY_CASE=1 adds the slow cases.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

export LC_ALL=C

# expect_kinds FILE REGEX: for the different ones. A kernel may be built without /proc/kcore.
expect_kinds()
{
	grep -o '"kind":"[a-z_]*' "$1" | cut -d '"' -f 4 | sort -u | xargs >kinds
	if [ -e /proc/kcore ]; then
		expect_match kinds "^$2\$"
	else
		expect_match kinds '^unknown$'
	fi
}

# The branches before a syscall's record are in the kernel and in our own module.
rawpmu record -j k -e getppid -o trace.rp -- ./remap
rawpmu report --json trace.rp >trace.json
jq -r '.branches[] | [.from, .from_sym, .from_obj], [.to, .to_sym, .to_obj] | join(" ")' trace.json |
	sort -u >places
expect_equal "the objects" "$(cut -d ' ' -f 3 places | sort -u)" '[kernel]'
expect_no_match places ' \[kernel\] '
while read -r address symbol _; do
	printf '%x %s\n' $((address - ${symbol##*+})) "${symbol%+*}"
	printf '%x ~ %x\n' "$address" $((address - ${symbol##*+})) >&3
done <places 3>addresses | sort -u >got

grep -Ff <(cut -d ' ' -f 1 got) /proc/kallsyms >found
expect_equal "the names that the kernel lacks" "$(awk '{ print $1, $3 }' found | sort | comm -13 - got)" ''
expect_match found '\[rawpmu\]$'
expect_match found '[^]]$'
expect_kinds trace.json 'call cond .*ret'

[ -n "${EVERY_CASE-}" ] || exit 0

grep -i '^[0-9a-f]* [tw] ' /proc/kallsyms >functions
expect_equal "the addresses with a nearer function" \
	"$(sort functions addresses | awk '$2 != "~" { last = $1 } $2 == "~" && $3 != last')" ''

# The processor records only one kind, and each must be decoded as that.
rawpmu trace -j k,any_ret --json -o returns.json -- ./remap
expect_kinds returns.json ret
rawpmu trace -j k,cond --json -o conditions.json -- ./remap
expect_kinds conditions.json cond

# Without CAP_SYS_RAWIO there are no kinds, and without CAP_SYSLOG no names either.
without()
{
	setpriv --bounding-set "$1" rawpmu trace -j k --json -e getppid -o hidden.json -- ./remap
	expect_kinds hidden.json unknown
	jq -r '.branches[] | .from_sym, .to_sym' hidden.json >names
}

without -sys_rawio
expect_no_match names '^\[kernel\]$'
paranoid=$(sysctl -n kernel.perf_event_paranoid)
trap 'sysctl -q kernel.perf_event_paranoid="$paranoid"' EXIT
sysctl -q kernel.perf_event_paranoid=2
without -syslog
expect_equal "without CAP_SYSLOG, the names" "$(sort -u names)" '[kernel]'

# A snapshot of a thread that sleeps.
rawpmu trace -j k --json -e clock_nanosleep -o sleep.json -- sleep 600 &
wait_until grep -qs clock_nanosleep sleep.json
sleeper=$(jq -s '.[0].pid' sleep.json)
expect_status 0 rawpmu snapshot --json "$sleeper"
kill "$sleeper"
wait $! || true
expect_match out '"from_sym":"rawpmu_[a-z_]*\+0x[0-9a-f]+","from_obj":"\[kernel\]"'

# A module that is loaded after the names were read.
modprobe -r msr
rawpmu trace -j k,ind_call --json -e read -o later.json -- \
	sh -c 'until [ -e done ]; do head -c 8 /dev/cpu/0/msr; sleep 0.2; done' >/dev/null 2>&1 &
wait_until grep -qs '"to_sym":"[a-z_]*+0x0","to_obj":"\[kernel\]"' later.json
modprobe msr
wait_until grep -q '"to_sym":"msr_read+0x0"' later.json
touch 'done'
wait $!
