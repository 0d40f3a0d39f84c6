#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A source tree with no tests/ builds and installs, and its scripts start.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

mkdir source
tar -C "$ROOT" --anchored --exclude=./{.git,build,tests} -c . | tar -C source -x

source/tools/setup/packages build
source/tools/events/fetch-tables
make -s -C source -j"$(nproc)" CFLAGS=-O0 KDIR=/nonexistent
make -s -C source install CFLAGS=-O0 KDIR=/nonexistent PREFIX="$PWD/prefix"
# From Intel's manual: BR_INST_RETIRED.NEAR_TAKEN is event 0xc4, unit mask 0x20.
expect_status 0 prefix/bin/rawpmu encode --json --cpu skylake br_inst_retired.near_taken
expect_equal "an event of the installed tables" "$(jq -r .config out)" 0x20c4

# Building the module and the packages takes too long for this test, so it reads their recipes.
cat source/Kbuild source/debian/{rules,*.install} source/tools/setup/install >recipes
expect_no_match recipes '^[^#]*\<tests/'
