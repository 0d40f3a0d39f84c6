#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In each library, the command and the module, no files use each other in a
# circle, and no folders do, as they are built for x86. A file uses those that define its undefined symbols.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
set -o pipefail

# uses OBJECT...: "USER DEFINER" for each pair. It also pairs each object with itself.
uses()
{
	nm -A -g -P "$@" | awk '
		{ file = substr($1, 1, length($1) - 3); print file, file }
		$3 == "U" { wanted[file, $2]; next }
		$3 != "w" { definer[$2] = file }
		END {
			for (pair in wanted) {
				split(pair, part, SUBSEP)
				if (part[2] in definer)
					print part[1], definer[part[2]]
			}
		}' | sort -u
}

# has_no_circle OBJECT...: tsort names the members of each one.
has_no_circle()
{
	local pairs status=0

	pairs=$(uses "$@") || fail "cannot read the objects"
	tsort <<<"$pairs" >/dev/null || status=1
	sed -E 's|/[^/ ]+( \|$)|/\1|g' <<<"$pairs" | tsort >/dev/null || status=1
	return "$status"
}

# check OBJECT-TREE FOLDER: by its sources, since a build keeps the objects of deleted ones.
check()
{
	local objects

	mapfile -t objects < <(cd "$ROOT" && find "$2" -name '*.c' | sed 's/c$/o/' |
		grep -Ev '[-/](arm64|powerpc|ports)[-/.]|^kmod/generic/')
	echo "$2: ${#objects[@]} files"
	[ ${#objects[@]} -gt 0 ] || fail "$2 has no sources"
	(cd "$1" && has_no_circle "${objects[@]}") || tangled+=("$2")
}

# made_up FILE DEFINES USES
made_up()
{
	mkdir -p "${1%/*}"
	echo "extern int $3; int *$2 = &$3;" | gcc -x c -c -o "$1" -
}

echo "made-up circles are found"
made_up one/a.o a b
made_up one/b.o b a
made_up two/b.o b c
made_up one/c.o c elsewhere
expect_status 0 has_no_circle one/a.o two/b.o
expect_status 1 has_no_circle one/a.o one/b.o
expect_status 1 has_no_circle one/a.o two/b.o one/c.o

tangled=()
for part in lib/{core,events,trace,util} tools/rawpmu; do
	check "$BUILD/obj" "$part"
done
module=$("$ROOT/tests/vm/build" "$RAWPMU_VM_KERNEL" | tail -n 1)
check "${module%/*}" kmod
expect_equal "what has circles" "${tangled[*]}" ""
