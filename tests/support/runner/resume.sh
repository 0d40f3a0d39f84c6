# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Remembers which stages have passed for which tree. Sourced by tests/run.
#
# A stage that passes leaves $CACHE/passed/TREE/STAGE, where both names are
# hashes. The file holds its seconds, its numbers of passed and skipped tests,
# and then the lines that reported its skips.

PASSED=$CACHE/passed
DAYS_KEPT=30

# These make tests do less or something else, when the caller's environment has them.
OUTSIDE_SETTINGS=(CASES MUTANTS PARSERS FUZZ_SECONDS SEED CC CFLAGS CPPFLAGS LDFLAGS)

source_files()
{
	if [ -e "$ROOT/.git" ]; then
		git -c safe.directory="$ROOT" -C "$ROOT" ls-files -z --cached --others --exclude-standard
	else
		find "$ROOT" -path "$ROOT/build" -prune -o ! -type d -printf '%P\0'
	fi
}

# A hash of the names, contents and permissions of the files, committed or not.
tree_key()
{
	source_files | LC_ALL=C sort -zu |
		tar -C "$ROOT" --null --no-recursion -T - --ignore-failed-read --warning=none \
			--mtime=@0 --owner=0 --group=0 --numeric-owner --mode=go= -c | content_key -
}

open_records()
{
	tree=$(tree_key)
	mkdir -p "$PASSED/$tree"
	touch "$PASSED/$tree"
	find "$PASSED" -mindepth 1 -maxdepth 1 -mtime "+$DAYS_KEPT" -exec rm -rf {} +
}

record_path()
{
	local definition=${stage[$1]} setting

	for setting in "${OUTSIDE_SETTINGS[@]}"; do
		definition+=" ${!setting-}"
	done
	echo "$PASSED/$tree/$1-$(content_key - <<<"$definition")"
}

# remember_pass NAME TEXT: unless the tree was edited, so that the stage may
# have run a mixture of two.
remember_pass()
{
	local path

	[ "$(tree_key)" = "$tree" ] || return 0
	path=$(record_path "$1")
	printf '%s' "$2" >"$path.$$"
	mv "$path.$$" "$path"
}

forget_pass()
{
	rm -f "$(record_path "$1")"
}
