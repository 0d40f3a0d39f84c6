#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command does not hold up what it traces, whatever becomes of its output.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# dd makes one write for each byte.
writes()
{
	echo "dd if=/dev/zero of=/dev/null bs=1 count=$1 status=none"
}

# The pager is traced, and starts only after more records than the ring and the pipe hold.
mkfifo /run/pager
exec 7<>/run/pager
rawpmu trace -e write --depth 8 -o /run/pager -- sh -c \
	"$(writes 5000); grep -m 5000 -c ' write(1, .*, 1)' </run/pager >/run/count" 7<&-
expect_equal "the pager's count" "$(cat /run/count)" 5000
exec 7<&-

# Nobody reads the output, and the spool can have no file. That is told while the program waits.
exec 7<>/run/pager
TMPDIR=/absent rawpmu trace --no-symbols -o /run/pager -- sh -c "exec $(writes 17000)" 2>err 7<&- &
tracer=$!
wait_until grep -q spool err
expect_equal "the note" "$(cat err)" "rawpmu: the spool is full, so traced threads wait for the output:\
 cannot make a temporary file in /absent: No such file or directory"

# One signal ends the program and the tracing, and a later one gives up on the output.
gives_up()
{
	kill -TERM "$tracer" || true
	grep -q 'interrupted again' err
}
wait_until gives_up
status=0
wait "$tracer" || status=$?
expect_equal "the status" "$status" 125
exec 7<&-
rm /run/pager /run/count
