#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Memory does not grow with the number of records.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

# peak ARGUMENT...: rawpmu's, in KiB.
peak()
{
	"$programs/peak" rawpmu "$@"
}

stepped record -o small.rp -- "$known/small"
"$programs/repeat" small.rp 10000 >short.rp
"$programs/repeat" small.rp 200000 >long.rp
mkdir ctf
ln -s /dev/null ctf/records
for command in report 'report --json' 'report --summary' 'export --to '{perf,ctf,dot,perfetto,folded}; do
	read -r -a words <<<"$command"
	output=/dev/null
	[[ $command != *ctf ]] || output=ctf
	short=$(peak "${words[@]}" -o "$output" short.rp)
	long=$(peak "${words[@]}" -o "$output" long.rp)
	[ "$long" -lt $((short + 1024)) ] || fail "$command grew from $short KiB to $long KiB"
done

# When the paths are too many to keep, every call is still counted.
"$programs/repeat" small.rp 200000 vary >varied.rp
most=$(peak report --summary -o summary varied.rp)
[ "$most" -lt 65536 ] || fail "the summary took $most KiB"
expect_match summary 'calls on other paths'
expect_equal "the calls counted" "$(awk '/^  [0-9]/ { sum += $1 } END { print sum }' summary)" \
	"$(rawpmu report --no-symbols varied.rp | grep -c '^\[[0-9]*\] [a-z_0-9]*(')"
