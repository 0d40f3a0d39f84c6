# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Runs in the guest, in a root that has only the packages. Prints the trace of
# the known program, made by a member of the group rawpmu.

set -eux
cd /home/user

as_member()
{
	setpriv --reuid=user --regid=user --init-groups "$@"
}

/lib/systemd/systemd-udevd --daemon
modprobe rawpmu
SYSTEMD_IGNORE_CHROOT=1 udevadm settle
[ "$(stat -c '%U %G %a' /dev/rawpmu)" = "root rawpmu 660" ]

setpriv --reuid=user --regid=user --clear-groups rawpmu trace -- true 2>/run/refusal && exit 1
grep -q 'group rawpmu' /run/refusal
as_member ./monitor ./known >/run/monitor
grep -q '^thread [0-9]*: syscall [0-9]* after 0x' /run/monitor
rawpmu stat -x , -o /run/counts -e br_inst_retired.near_taken:u -- true
grep -q '^[1-9][0-9]*,,br_inst_retired' /run/counts
# Debian 12's own tables lack Arrow Lake.
rawpmu encode --cpu GenuineIntel-6-C6 br_inst_retired.near_call >/dev/null
as_member rawpmu trace --json -o - -- ./known
modprobe -r rawpmu
