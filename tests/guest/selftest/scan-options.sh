#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scan's output, placement, interruption and refusals, on skylake.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

small=$BUILD/tests/fixtures/known/small
rawpmu status >before

expect_status 0 rawpmu scan -e 0xc0,0xee -m 0-1 --every-counter -- "$small"
expect_match err '^cpu +0xc0 +0x00 +[0-9]+  instructions$'
expect_match err '^cpu +0xc0 +0x01 +[0-9]+  inst_retired.prec_dist, only on counter 1$'
expect_match err '^cpu +0xee +0x01 +[0-9]+  UNDOCUMENTED$'
expect_match err '^4 of 4 codes in 4 runs: 3 count, 1 of them undocumented$'

# Standard error is all JSON, an event file documents a code, and event 0 names fixed counters.
echo '[{"EventName": "mine", "EventCode": "0xee", "UMask": "1"}]' >mine.json
expect_status 1 rawpmu scan -e 0,0xee -m 1 --json --events-file mine.json -- false
expect_equal "the records" "$(jq -r '[.type, .config // empty, .names[]?] | join(" ")' err)" \
	"skipped 0x100
event 0x1ee mine
progress
summary"

# The second run sees the first one's line, and stops the scan.
# shellcheck disable=SC2016
expect_status 143 rawpmu scan -e 0xee -m 1-12 --only user --json -o partial -- \
	sh -c '[ ! -s partial ] || kill -TERM $PPID'
expect_match partial '^\{"type":"summary",.*"done":4,"total":12,"runs":2,"found":3,'

expect_error 125 'nothing to scan' rawpmu scan -e 1
expect_error 125 "an event code must be a number .* not 'c4'" rawpmu scan -e c4 -- true
expect_error 125 'a unit mask must be a number from 9 to 255' rawpmu scan -m 9-3 -- true
expect_error 125 'event codes end at 0xff' rawpmu scan -e 0x100 -- true
expect_error 127 'nonesuch' rawpmu scan --json -- ./nonesuch

# Codes that are skipped before the first run neither spoil an old file nor get lost.
echo old >kept
expect_status 127 rawpmu scan -e 0,0xc0 -m 1 --every-counter --json -o kept -- ./nonesuch
expect_equal "the old file" "$(cat kept)" old
expect_status 0 rawpmu scan -e 0,0xc0 -m 1 --every-counter --json -o kept -- "$small"
expect_equal "the records" "$(jq -r .type kept | paste -sd ' ')" 'skipped event summary'

rawpmu status >after
expect_same before after
