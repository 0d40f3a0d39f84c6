#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# strace's options on a live trace: totals, times, names and colour. Needs no module.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

small=$BUILD/tests/fixtures/known/small
unset NO_COLOR
export TERM=xterm

# "NAME CALLS ERRORS" for each call that returns.
rows()
{
	awk '$1 ~ /^[0-9]/ && $NF !~ /^(total|exit|exit_group)$/ { print $NF, $4, NF == 6 ? $5 : 0 }' "$1" |
		sort
}

echo "-c counts as strace does"
echo 'int main(void) { __builtin_puts(""); }' | gcc -static -x c -o program -
strace -c -o theirs ./program >&-
rawpmu trace --step -f -c -o ours ./program >&-
expect_equal "the heading" "$(head -n 2 ours)" "$(head -n 2 theirs)"
expect_equal "the rows" "$(rows ours)" "$(rows theirs)"
expect_match <(rows ours) '^write 1 1$'

echo "times are the wall clock's"
before=$(date +%s)
rawpmu trace --step --depth 0 -ttt -o timed "$small"
time=$(sed -nE '1s/^\[[0-9]+\] ([0-9]+)\.[0-9]{6} .*/\1/p' timed)
((before <= time && time <= $(date +%s))) || fail "$time is not now"
expect_status 0 rawpmu trace --step --depth 0 -tTY "$small"
expect_match err '^\[[0-9]+<small>\] [0-9:]{8} \w+\(.*\) = [0-9]+ <[0-9]+\.[0-9]{6}>$'
expect_match err "^\[[0-9]+<small>\] [0-9:]{8} --- \"small\", pid [0-9]+, uid $(id -u) ---$"

echo "report --depth and --fresh give what trace does"
rawpmu record --step -o kept "$small"
histories()
{
	jq -c 'select(.type == "enter") | [.name, .fresh, .flags, [.branches[].from_obj]]'
}
for option in --depth=0 --depth=3 --fresh; do
	expect_equal "the histories with $option" "$(rawpmu report --json "$option" kept | histories)" \
		"$(rawpmu trace --step --json "$option" "$small" 2>&1 >/dev/null | histories)"
done

# has_colour COMMAND: whether the screen or "file" gets any when COMMAND runs on a terminal.
has_colour()
{
	script -qec "$1" /dev/null >screen </dev/null || fail "cannot run $1"
	touch file
	cat screen file | grep -q $'\e' && echo yes || echo no
	rm file
}

echo "colour is only for a terminal"
for case in "yes:rawpmu report kept" "yes:rawpmu trace --step $small" \
	"no:rawpmu report kept | cat" "no:rawpmu report -o file kept" "no:rawpmu report --json kept" \
	"no:rawpmu trace --step -o file $small" "no:NO_COLOR=1 rawpmu report kept" \
	"yes:NO_COLOR= rawpmu report kept" "no:TERM=dumb rawpmu report kept" \
	"no:rawpmu report --color=never kept" "yes:NO_COLOR=1 rawpmu report --color=always -o file kept"; do
	expect_equal "colour from '${case#*:}'" "$(has_colour "${case#*:}")" "${case%%:*}"
done
expect_equal "the text under its colour" \
	"$(rawpmu report --color always kept | sed $'s/\e\\[[0-9]*m//g')" "$(rawpmu report kept)"
expect_error 2 "auto, always or never, not 'yes'" rawpmu report --color yes kept
