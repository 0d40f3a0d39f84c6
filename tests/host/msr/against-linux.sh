#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A register's name has the address that Linux gives the same name.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# stems: "ADDRESS NAME" becomes "NAME ADDRESS", without prefixes and leading zeros.
stems()
{
	sed -E 's/^0x0*(\w+) +(MSR_)?(IA32_)?(\w+).*/\4 \L\1/' | sort -u
}

awk '$1 == "#define" && $2 ~ /^MSR_/ && $3 ~ /^0x[[:xdigit:]]+$/ { print $3, $2 }' \
	"$("$ROOT/tests/vm/linux-source" tools)/arch/x86/include/asm/msr-index.h" | stems >theirs
"$BUILD/bin/rawpmu" msr list >listed
stems <listed | join - theirs >both
# Linux's IA32_PMC0 is the alias that Intel's manual calls IA32_A_PMC0.
expect_equal "the names with two addresses" "$(awk '$2 != $3' both)" "PMC0 c1 4c1"
for name in TURBO_RATIO_LIMIT HWP_REQUEST PKG_POWER_LIMIT PQR_ASSOC \
	PKG_ENERGY_STATUS AMD_PKG_ENERGY_STATUS; do
	expect_match both "^$name "
done
expect_match listed 'IA32_MISC_ENABLE .* turbo_disable'
