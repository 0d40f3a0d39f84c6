#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf samples branches before, during and after our use. What it takes from us is flagged.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
record=(perf record -q -N -B --no-bpf-event -b -e cycles:u -c 1000003)

# expect_samples FILE: of the program "other", which lies where no other code does.
expect_samples()
{
	perf script -i "$1" -F brstack >stacks
	[ "$(grep -c ' 0x6b5a8' stacks)" -ge 5 ] || fail "perf has too few samples in $1"
}

# expect_exact: with no gap.
expect_exact()
{
	rawpmu trace --json -o trace.json -- "$known/known"
	"$known/check" --two-slots "$known/known.expect" trace.json
}

sample_other()
{
	"${record[@]}" -o "$1" -- sh -c "for i in 1 2 3 4 5; do '$known/other'; done"
}

echo "before"
sample_other before.data
expect_samples before.data
expect_exact

echo "beside: perf has other processes"
sample_other beside.data &
perf=$!
runs=0
while kill -0 "$perf" 2>/dev/null; do
	expect_exact
	runs=$((runs + 1))
done
wait "$perf"
expect_samples beside.data
[ "$runs" -gt 0 ] || fail "perf ended first"

echo "during: perf has every CPU"
"${record[@]}" -a -o during.data -- sh -c "rawpmu trace --json -o trace.json -- '$known/other'"
expect_samples during.data
expect_status 0 "$known/check" --two-slots --gaps "$known/other.expect" trace.json
expect_match out '^1100 syscalls match; [1-9][0-9]* records flagged gap'

echo "counts that perf takes over"
rawpmu stat --json -o counts.json -a -e cycles -- perf stat -o /dev/null -e cycles -- "$known/small" || true
expect_match counts.json '"disturbed": ?true'

echo "after"
expect_exact
expect_status 0 rawpmu stat -e cycles -- "$known/small"
sample_other after.data
expect_samples after.data
