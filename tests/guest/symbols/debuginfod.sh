#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The module's traces get names through debuginfod too. Root uses a user's cache as that user.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

for file in alpha.so beta.so; do
	install -D $file "served/buildid/$(readelf -n $file | awk '/Build ID/ { print $3 }')/debuginfo"
	strip $file
done
install -d -o 65534 -g 65534 home
env -u XDG_CACHE_HOME HOME="$PWD/home" DEBUGINFOD_URLS="file://$PWD/served" \
	rawpmu trace --json -o trace.json -- ./remap
expect_equal "the functions" "$(functions trace.json)" 'alpha beta|alpha beta beta'
expect_equal "the cached files" "$(find home -name debuginfo | wc -l)" 2
expect_equal "the owners" "$(find home -printf '%U:%G\n' | sort -u)" 65534:65534
