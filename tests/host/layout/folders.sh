#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Folders stay small, and in the module only a family's folder includes what is its alone.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
set -o pipefail

# The aim is 16.
MOST_FILES=18

kernel=$("$ROOT/tests/vm/kernel" "$RAWPMU_VM_KERNEL")
headers=$(echo "$kernel"/usr/src/*-common)

# crowded FOLDER...
crowded()
{
	find "$@" -name '*.c' -printf '%h\n' | sort | uniq -c | awk -v most=$MOST_FILES '$1 > most'
}

# is_portable asm/NAME.h: Linux has it for arm64 and PowerPC too, if only in its generic form.
is_portable()
{
	local arch

	for arch in arm64 powerpc; do
		[[ -e $headers/arch/$arch/include/$1 || -e $headers/arch/$arch/include/uapi/$1 ||
		   -e $headers/include/uapi/asm-generic/${1#asm/} ]] ||
			grep -qsx "\(generic\|mandatory\)-y += ${1#asm/}" "$headers/arch/$arch/include/asm/Kbuild" \
				"$headers/include/asm-generic/Kbuild" || return
	done
}

# x86_includes FOLDER: kmod/arch.h names its family's header by a macro, which this passes over.
x86_includes()
{
	local file header

	# shellcheck disable=SC2016
	find "$1" \( -path "$1/x86" -o -path "$1/arm64" -o -path "$1/powerpc" \) -prune -o -name '*.[ch]' -print0 |
		xargs -0 awk -F '[<>"]' '/^#[ \t]*include/ { print FILENAME, $2 }' |
		while read -r file header; do
			case /$header in
			*/x86/* | */intel/*) echo "$file: $header" ;;
			/asm/*) is_portable "$header" || echo "$file: $header" ;;
			esac
		done
}

echo "made-up faults are found"
mkdir -p made-up/x86
touch made-up/x86/{1..19}.c
echo '#include <asm/apic.h>' >made-up/x86/1.c
printf '#include %s\n' '<asm/'{apic,barrier,errno,msr,ptrace}'.h>' '"../x86/a.h"' '<intel/b.h>' \
	'<linux/mm.h>' >made-up/generic.c
expect_equal "the crowded folders" "$(crowded made-up | xargs)" "19 made-up/x86"
expect_equal "x86's headers" "$(x86_includes made-up | cut -d ' ' -f 2 | xargs)" \
	"asm/apic.h asm/msr.h ../x86/a.h intel/b.h"

cd "$ROOT"
findings=$(crowded kmod lib tools/rawpmu tests/{host,guest,fixtures,support}; x86_includes kmod)
expect_equal "what breaks the rules" "$findings" ""
