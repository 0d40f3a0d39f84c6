#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# An allowlist gives a group reads and masked writes of its registers, and nothing more.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# The bases of the last two MTRRs, which hold what is written.
one=0x20c two=0x20e
trap 'rawpmu msr restore; rawpmu msr allow /dev/null' EXIT

member()
{
	setpriv --reuid=4242 --regid=4242 --groups=100,4343 "$@"
}

value()
{
	rawpmu msr read -x "$@" | xargs
}

echo "nothing by default, and nothing from a list without groups"
expect_error 1 'join a group that the allowlist names' member rawpmu msr read 0x10
echo "$one 0xf000" | rawpmu msr allow -
expect_error 1 'join a group' member rawpmu msr read $one

printf '0x10 0x0 @users # only to read\r\n%s 0x3000 @4343\n%s 0xf000 @root\n' $one $two >list
rawpmu msr allow list
expect_error 1 'join a group' as_nobody rawpmu msr read 0x10
expect_status 0 member rawpmu msr read -a -x 0x10 $one
expect_status 0 member rawpmu msr allowed
expect_equal "a member's list" "$(cut -d ' ' -f 1-3 out | xargs)" \
	"0x00000010 0x0000000000000000 @users 0x0000020C 0x0000000000003000 @4343"
expect_status 0 setpriv --groups=100 unshare --map-root-user rawpmu msr read 0x10
rawpmu msr allowed >shown
rawpmu msr allow shown
rawpmu msr allowed | expect_same shown -

echo "only those registers and bits, and no other request"
expect_error 1 'not in the allowlist of any of your groups' member rawpmu msr read $two
expect_error 1 'not in the allowlist of any of your groups' member rawpmu msr write 0x1d9 0
expect_error 1 'only read MSR 0x10' member rawpmu msr write 0x10 0
expect_error 1 'bits 0x4000 .* 0x0000020C 0x0000000000005000$' member rawpmu msr write $one 0x5000
expect_error 1 CAP_SYS_RAWIO member rawpmu msr write --no-undo $one 0x1000
expect_error 1 CAP_SYS_RAWIO member rawpmu msr allow /dev/null
expect_error 125 'no permission to open /dev/rawpmu' member rawpmu stat -- true
member python3 -c '
import errno, fcntl, os, re, struct, sys
kind = re.search(r"define RAWPMU_IOC_TYPE\s+(\w+)", open(sys.argv[1]).read())[1]
fd = os.open("/dev/rawpmu-msr", os.O_RDWR)
try:
    fcntl.ioctl(fd, int(kind, 0) << 8 | 0x60, struct.pack("4I", 16, 0, 0, 0))
except OSError as error:
    sys.exit(error.errno != errno.ENOTTY)
sys.exit("it answered a request for the claim")' "$ROOT/uapi/linux/rawpmu.h"

echo "a member's writes are undone like root's, and root's are not a member's to undo"
expect_status 0 member rawpmu msr write $one 0x1000 -- rawpmu msr read -a -x $one
expect_equal "the values with CMD" "$(xargs <out)" "1000 1000"
expect_equal "the values after it" "$(value -a $one)" "0 0"
member rawpmu msr write $one 0x2000
rawpmu msr write $two 0x7000
expect_equal "the kept values" "$(value $one $two)" "2000 7000"
member rawpmu msr restore
expect_equal "the values after the member's restore" "$(value $one $two)" "0 7000"
member rawpmu msr write $one 0x2000
rawpmu msr restore
expect_equal "the values after root's" "$(value $one $two)" "0 0"

echo "taking a grant away undoes its writes, and ends an open descriptor's access"
member rawpmu msr write $one 0x3000
echo "$one 0x1000" | rawpmu msr allow --group 4343 -
expect_equal "the value" "$(value $one)" 0
member rawpmu msr write $one 0x1000
rawpmu msr allow /dev/null
expect_equal "the value" "$(value $one)" 0
expect_error 1 'join a group' member rawpmu msr read $one

echo "no lock bit, and no grant through the device for tracing"
printf '0x1a0 0x100000 @4343\n%s 0x1000 @4343\n' $one | rawpmu msr allow -
expect_error 1 'sets a lock bit, which needs CAP_SYS_RAWIO' member rawpmu msr write -f 20:20 0x1a0 1
expect_status 0 setpriv --groups=4343 --bounding-set=-sys_rawio rawpmu msr read $one
mv /dev/rawpmu-msr /dev/away
expect_error 1 'use /dev/rawpmu-msr' setpriv --groups=4343 --bounding-set=-sys_rawio rawpmu msr read $one
mv /dev/away /dev/rawpmu-msr

echo "a write that changed nothing is let go too"
member rawpmu msr write -f 13:13 $one 0
rawpmu msr allow /dev/null
expect_equal "the changed registers" "$(rawpmu status --json | grep -c '"address"')" 0

expect_error 1 "stdin:1: there is no group 'nonesuch'" rawpmu msr allow - <<<"$one 0x1 @nonesuch"
expect_error 1 "there is no group 'nonesuch'" rawpmu msr allow --group nonesuch list
