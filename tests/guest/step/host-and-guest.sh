#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stepping on this CPU gives the histories that the module gives on the emulator.
. "$ROOT/tests/support/lib.sh"

histories()
{
	jq -c 'select(.type != "map") |
		[.type, .nr, .ip, .fresh, .flags, [.branches[] | .from + ">" + .to]]' "$1"
}

cp "$BUILD/tests/fixtures/known/known" .
expect_status 0 rawpmu trace --step --json -o host.json -- ./known
expect_status 0 "$ROOT/tests/vm/run" -- rawpmu trace --json -o guest.json -- ./known
histories host.json >host
histories guest.json >guest
expect_same host guest
expect_equal "the number of entries" "$(grep -c '^."enter"' host)" \
	"$(grep -c '^syscall' "$BUILD/tests/fixtures/known/known.expect")"
