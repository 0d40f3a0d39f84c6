#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# BOLT takes an export as a profile, with exact counts.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

# It goes by the name that it is run under, and Debian's own has a suffix.
PATH=/usr/lib/llvm-16/bin:$PATH

cp "$programs/counted" .
stepped record -o trace.rp -- ./counted
rawpmu export --to perf -o perf.data trace.rp
expect_status 0 perf2bolt -p perf.data -o profile counted
expect_match out 'matched build-id and file name'
expect_match out 'traces mismatching disassembled function contents: 0 '
expect_match profile '^1 middle/[^ ]+ [0-9a-f]+ 1 leaf/[^ ]+ 0 0 27$'
expect_status 0 llvm-bolt counted -data profile -reorder-blocks=ext-tsp -o bolted
expect_status 0 ./bolted

# Another build is refused.
cp loader counted
expect_status 1 perf2bolt -p perf.data -o profile counted
expect_match err 'failed to match build-id'
