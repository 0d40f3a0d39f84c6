# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the sections share. Sourced by bash, at the top of the checkout. A section
# prints its tables in Markdown, with an empty line between two.

set -euo pipefail
shopt -s inherit_errexit

PATH=$PWD/build/bin:$PWD/build/tools/bench/commands:$PATH
SCRATCH=$(mktemp -d)
trap 'rm -r "$SCRATCH"' EXIT
export SCRATCH LC_ALL=C

# Where a measured command writes.
OUT=$SCRATCH/out

# The programs run on CPU 1, and whatever watches them on CPU 0, as in cpus.h.
WORKLOAD=(taskset -c 1 tools/bench/workload)

die()
{
	echo "rawpmu: $*" >&2
	exit 1
}

# cost CMD...: sets $work, $msrs, $xsaves and $peak to what commands/meter.c prints.
cost()
{
	local figures

	rm -rf "$OUT"
	figures=$(taskset -c 0 meter "$@")
	read -r work msrs xsaves peak <<<"$figures"
}

# warm CMD...: no measured run should be the one to fill the page cache.
warm()
{
	cost "$@"
}

row()
{
	printf '| %s ' "$@"
	echo '|'
}

heading()
{
	row "$@"
	printf '|---%.0s' "$@"
	echo '|'
}

# number DIVIDEND [DIVISOR]: rounded, with commas between the thousands.
number()
{
	local digits=$(((2 * ${1#-} + ${2-1}) / (2 * ${2-1}))) rest=''

	(($1 >= 0 || !digits)) || printf -- -
	while ((${#digits} > 3)); do
		rest=,${digits: -3}$rest digits=${digits%???}
	done
	echo "$digits$rest"
}

# decimal DIVIDEND DIVISOR: with one digit after the point.
decimal()
{
	printf '%.1f\n' "$(($1 * 100 / $2))e-2"
}

millions()
{
	decimal "$1" 1000000
}

# verdict CONDITION: targets are counts, so a time neither meets nor misses one.
verdict()
{
	if [ -n "${BENCH_TIME-}" ]; then echo -; elif (($1)); then echo met; else echo missed; fi
}

# use_file USE FILE [OUTPUT]: the cost of one of the things that can be done with a trace file.
use_file()
{
	local words

	read -ra words <<<"$1"
	case $1 in
	rawpmu_file_read) cost client tally "$2" ;;
	rawpmu_file_write) cost client copy "$2" "$OUT" ;;
	*) cost rawpmu "${words[@]}" -o "${3-$OUT}" "$2" ;;
	esac
}

# The size of $OUT, which may be a folder or absent.
output_bytes()
{
	if [ -e "$OUT" ]; then du -sb "$OUT" | cut -f 1; else echo 0; fi
}
