#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The limits on files. An endless input shows that the refusal does not wait for the end.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

expect_error 1 'larger than 32 MiB' rawpmu events --events-file /dev/zero
expect_error 1 'at most 1048576 bytes' rawpmu msr allow /dev/zero
expect_error 1 'not a.* trace' rawpmu report /dev/zero

for command in trace record; do
	expect_error 125 'File too large' \
		prlimit --fsize=2048 rawpmu "$command" -o limited -- "$BUILD/tests/fixtures/known/small"
	expect_equal "the size of what $command wrote" "$(stat -c %s limited)" 2048
done
