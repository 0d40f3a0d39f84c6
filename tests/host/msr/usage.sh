#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Mistakes that rawpmu msr finds before it asks the module anything.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

mistake()
{
	expect_error 2 "$1" rawpmu msr "${@:2}"
}

mistake 'give an action'
mistake "unknown action 'raed'" raed 0x10
mistake 'give a register' read
mistake "no register is named 'PERFEVTSLE0'" read PERFEVTSLE0
mistake "no register is named 'PERFEVTSEL10'" read PERFEVTSEL10
mistake "no register is named ''" read ''
mistake 'write 0x1a4 for hexadecimal' read 1a4
mistake 'write 0xc1 for hexadecimal' read c1
mistake "register '0x1g4' is not" read 0x1g4
mistake "register '0x' is not" read 0x
mistake 'more than 0xffffffff' read 0x100000186
mistake "no field 'enable'" read 0x186.enable
mistake 'HIGH:LOW' read -f 7 0x186
mistake 'low bit of -f' read -f 0:7 0x186
mistake 'not both' read -f 7:0 0x186.en
mistake 'not both' read -x --json 0x186
mistake "-p must be a number from 3 to" read -p 3-1 0x186
mistake 'at most 256 registers' read $(seq 257)

mistake 'give a value' write 0x186
mistake '-- before a command' write 0x186 0 true
mistake 'write 0x4100c0 for hexadecimal' write 0x186 4100c0
mistake "value '0x41OOc0' is not" write 0x186 0x41OOc0
mistake "value '' is not" write 0x186 ''
mistake 'ambiguous' write 0x186 0410076
mistake 'more than 0xffffffffffffffff' write 0x186 0x10000000000000000
mistake "more than 0xff\b" write 0x186.event 256
mistake 'no command follows' write 0x186 0 --
mistake '--user goes with a command' write --user nobody 0x186 0
mistake "'read' does not take --no-read-back" read --no-read-back 0x186
mistake "'restore' does not take -p" restore -p 1
mistake "unexpected argument '0x186'" restore 0x186
mistake 'give an allowlist file' allow
expect_error 125 "no register is named 'x'" rawpmu msr write x 0 -- true

expect_error 1 'nonesuch: No such file' rawpmu msr allow nonesuch
expect_error 1 'Is a directory' rawpmu msr allow .
expect_error 1 'at most 1048576 bytes' rawpmu msr allow /dev/zero

expect_status 0 rawpmu msr list evtsel0
expect_match out '^0x186 +IA32_PERFEVTSEL0 +event umask usr os '
expect_error 1 "no register's name" rawpmu msr list nonesuch
