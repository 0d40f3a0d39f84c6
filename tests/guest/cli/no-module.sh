#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a CPU that has everything: with no module, and then on a kernel that seems too old for it.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

rmmod rawpmu
for command in '125 trace -- touch ran' '125 guard -- touch ran' '125 stat -e r00c0 -- touch ran' \
	'1 snapshot 1' '1 status' '1 msr read 0x10'; do
	read -ra words <<<"$command"
	expect_error "${words[0]}" 'not loaded.*modprobe rawpmu' rawpmu "${words[@]:1}"
	expect_error "${words[0]}" 'needs Linux 6.1 or later, and this is 2\.6\.' \
		setarch --uname-2.6 rawpmu "${words[@]:1}"
	expect_no_match err modprobe
done
[ ! -e ran ] || fail "the command ran without the module"
