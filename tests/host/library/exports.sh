#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The libraries export what the public headers declare, and nothing else outside the
# version RAWPMU_PRIVATE. Their maps name each symbol, and debian/ knows each version.

# shellcheck source=tests/host/library/lib.sh
. "$ROOT/tests/host/library/lib.sh"

for name in rawpmu rawpmu-events rawpmu-trace; do
	part=${name#rawpmu} part=${part#-}
	map=$ROOT/lib/${part:-core}/exports.map
	nm -D --defined-only "$BUILD/lib/lib$name.so" >table
	awk '$2 != "A" { print $3 }' table >symbols
	expect_match symbols .
	! grep -vE '^rawpmu_\w+@@?RAWPMU_([A-Z_]*[0-9.]+|PRIVATE)$' symbols || fail "those have no version"

	sed 's/@.*//' symbols | sort -u >names
	cpp -P "$map" | grep -oE '\<rawpmu_[^; ]*' | sort -u >listed
	expect_same names listed

	awk '$2 == "A" { print $3 }' table | sort >versions
	sed -n 's/^ (symver)\([^ ]*\) .*/\1/p' "$ROOT/debian/lib${name}0.symbols" | sort >packaged
	expect_same versions packaged

	grep -v '@RAWPMU_PRIVATE$' symbols >>public
done

# A call that has become inline keeps its symbol, for programs that were built before.
declarations 'select(.kind == "FunctionDecl" and .storageClass != "static") | .name' >declared
declarations 'select(.kind == "FunctionDecl" and .storageClass == "static") | .name' >inline
sed -n 's/@.*//p' public | { grep -xFf inline || true; } | sort -u - declared >wanted
sed 's/@.*//' public | sort >exported
expect_same exported wanted
