#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every way in which a run can end badly is reported, and leaves no QEMU behind.

. "$ROOT/tests/guest/emulator/lib.sh"

mkdir tmp
export TMPDIR=$PWD/tmp

qemu_is_gone()
{
	! pgrep -f -- "-initrd $TMPDIR/" >/dev/null
}

expect_status 125 "${RUN[@]}" --timeout 2 -- sleep 1000
expect_match err '^rawpmu: the guest hung while running the command'

expect_status 125 "${RUN[@]}" -- sh -c 'echo b >/proc/sysrq-trigger'
expect_match err '^rawpmu: the guest was lost while running the command'

expect_error 127 'no-such-command: not found' "${RUN[@]}" -- no-such-command

"${RUN[@]}" -- yes | head -n 1 >first
expect_equal "the status after the reader left" "${PIPESTATUS[0]}" 141
qemu_is_gone || fail "QEMU outlived its reader"

# With job control the run has its own process group, as it has at a terminal.
set -m
"${RUN[@]}" -- sleep 1000 </dev/null &
set +m
wait_until eval '! qemu_is_gone'
kill -INT -- "-$!"
wait "$!" && fail "an interrupted run succeeded"
qemu_is_gone || fail "QEMU outlived Ctrl-C"
expect_equal "what is left in TMPDIR" "$(ls tmp)" ''

"${RUN[@]}" -- sleep 1000 &
wait_until eval '! qemu_is_gone'
kill -KILL "$!"
wait_until qemu_is_gone
