#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scan finds the events of docs/pmu-model.md and no others. It sweeps every
# pairing of their event codes and unit masks, and some codes that count nothing.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

small=$BUILD/tests/fixtures/known/small
instructions=$(awk '$1 == "total" { print $2 }' "$small.expect")

# EVENT/UMASK, with a ! if no table has it.
intel='3c/0 3c/1 c0/0 2e/4f 2e/41 c4/0 c5/0 ee/1! ee/2! ee/4!'
big='c4/2 c4/8 c4/10 c4/20 c4/40 c4/1 d1/1'
older="$intel $big 3c/2 48/1 c0/1 b7/1 bb/1"
sunny_cove="$intel $big c4/11 c4/80 c6/1 b7/1 bb/1 a4/1 48/1"
cove="$big c4/11 c4/80 c6/1 2a/1 2b/1"
golden_cove="$intel $cove a4/1 a4/4 48/1"
gracemont="$intel c4/7e c4/bf c4/c0 c4/eb c4/f7 c4/f9 c4/fe d0/81 b7/1 b7/2"
zen='76/0 c0/0 60/ff 64/9 29/1 c2/0 c3/0 c4/0 c6/0 c8/0 d1/0 1ee/1! 1ee/2! 1ee/4!'

declare -A counting
unlisted=ee
case $RAWPMU_VM_CPU in
haswell) counting[cpu]=$older ;;
skylake) counting[cpu]="$older c6/1" ;;
icelake) counting[cpu]=$sunny_cove ;;
sapphirerapids) counting[cpu]=$golden_cove ;;
alderlake) counting[cpu_core]=$golden_cove counting[cpu_atom]=$gracemont ;;
arrowlake-h)
	counting[cpu_core]="$intel ${big/c4\/1 /} c4/80 c6/3 2a/1 2b/1 a4/1 a4/4 48/1 9c/1 c2/2"
	counting[cpu_atom]="$gracemont 73/0 9c/1 a4/2 c2/2"
	# The program leaves the third kind of core before it has shown every kind of branch.
	taskset -pc 0,1 $$
	;;
future) counting[cpu]="$intel ${cove// /! }! a4/1 73/0 9c/1 c2/2" ;;
zen*) counting[cpu]=$zen unlisted=1ee ;;
*) fail "the events of $RAWPMU_VM_CPU are not known" ;;
esac

for pmu in "${!counting[@]}"; do
	tr ' ' '\n' <<<"${counting[$pmu]}" | sed "s/^/$pmu /"
done | sort >expected

# list FIELD DECOY: the event codes or unit masks, as an option's value.
list()
{
	{ tr ' !' '//' <expected | cut -d/ -f"$1"; echo "$2"; } | sort -u | sed 's/^/0x/' | paste -sd,
}

expect_status 0 rawpmu scan -e "$(list 2 ee)" -m "$(list 3 0)" --only user --json -o scan.json \
	-- "$small"
expect_match err '^rawpmu: [0-9]+ of [0-9]+ codes, [0-9]+ found, about [0-9]+ s left$'
tail -n 1 scan.json
jq -r 'select(.type == "event") |
	"\(.pmu) \(.event[2:])/\(.umask[2:])\(if .documented then "" else "!" end)"' scan.json |
	sort >found
expect_same expected found

# The program moves between CPUs 0 and 1. On a hybrid each type of core sees its
# part, and both see the start.
jq -se --argjson n "$instructions" --arg unlisted "0x$unlisted" '
	def counts($event; $umask): map(select(.event == $event and .umask == $umask).count);
	(counts("0xc0"; "0x0") | . == [$n] or (length == 2 and max < $n and add >= $n)) and
	counts($unlisted; "0x1") == (counts("0xc0"; "0x0") | map(13 * .)) and
	(last | .type == "summary" and .done == .total and .skipped == 0)' scan.json >/dev/null ||
	fail "wrong counts or summary: $(cat scan.json)"

# Unless it has to try each code on each counter, it keeps at least half of them busy.
[ "$RAWPMU_VM_CPU" = future ] ||
	tail -n 1 scan.json | jq -e '.runs * 3 <= .total' >/dev/null || fail "too many runs"
