# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the public headers declare, as a compiler sees it.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

export LC_ALL=C

# declarations JQ: applies a filter to each of clang's nodes for a name with "rawpmu".
declarations()
{
	[ -e declarations.json ] || (cd "$ROOT/lib/include" && printf '#include <%s>\n' ./*.h) |
		clang -I"$ROOT/lib/include" -I"$ROOT/uapi" -fsyntax-only -x c - \
			-Xclang -ast-dump=json -Xclang -ast-dump-filter=rawpmu >declarations.json
	jq -r "$1" declarations.json
}
