#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command loads a library only when it calls it.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

trace=$ROOT/tests/fixtures/trace-files/version-2.rp

echo "a broken library stops only the subcommands that need it"
mkdir broken
touch broken/libz.so.1
expect_status 0 env LD_LIBRARY_PATH=broken rawpmu encode --cpu skylake instructions
expect_error 1 'cannot load a library: .*libz' env LD_LIBRARY_PATH=broken rawpmu report "$trace"

echo "the event library's errors reach the command"
expect_error 1 'nonesuch' rawpmu encode --cpu skylake nonesuch

echo "libraries load when the trace file has taken the last descriptor"
rawpmu report "$trace" >wanted
with_five_descriptors()
{
	exec 3<&- 4<&-
	prlimit --nofile=5 "$@"
}
(with_five_descriptors rawpmu report "$trace") >got
expect_match got .
expect_equal "the number of lines" "$(wc -l <got)" "$(wc -l <wanted)"
