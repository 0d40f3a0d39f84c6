#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the rules find in compiled files, against readelf, objdump and the compiler's own labels.

# shellcheck source=tests/host/flow/common.sh
. "$ROOT/tests/host/flow/common.sh"

# first_branch FILE REGEX [OBJDUMP-OPTION]: the offset of the first such instruction.
first_branch()
{
	objdump -d --no-show-raw-insn "${@:3}" "$1" >listing
	printf %x $((0x$(awk -F '[ :]+' -v wanted="$2" '$0 ~ wanted { print $2; exit }' listing) - $(bias "$1")))
}

# Every row of the unwind table. A column of "u" or none means that the register is not saved.
ask_frames()
{
	readelf -wNF "$1" | awk -v file="$1" -v bias="$(bias "$1")" "$HEX"'
		$4 == "CIE" { is_signal[$1] = $5 ~ /S/; end = 0 }
		$4 == "FDE" { split($6, range, /[=.]+/); end = hex(range[3]); skip = is_signal[substr($5, 5)] }
		$1 == "LOC" { fp = 0; for (i = 3; i <= NF; i++) { if ($i ~ /^.bp$/) fp = i; if ($i == "ra") ra = i } }
		$1 !~ /^[0-9a-f]+$/ || $2 !~ /[+-]|exp/ || hex($1) >= end { next }
		{
			gsub(/ \([a-z0-9]+\)/, "")
			saved = fp && $fp != "u" ? $fp : "c+0"
			answer = ($2 ~ /^.bp/ ? "fp" : "sp") substr($2, 4) "," substr($ra, 2) "," substr(saved, 2) + 0
			if (skip || $2 !~ /^.[sb]p/ || $ra !~ /^c-/ || saved !~ /^c/)
				answer = "none"
			rule[hex($1)] = answer
		}
		END { for (at in rule) printf "frame %s %x %s\n", file, at - bias, rule[at] }'
}

# A call may land where an unwind entry starts, but not on its last byte.
ask_entries()
{
	readelf -wNf "$1" | awk -v file="$1" -v bias="$(bias "$1")" -v call="$2" "$HEX"'
		$4 == "FDE" {
			split($6, range, /[=.]+/)
			printf "branch %s %s %x proper\n", call, file, hex(range[2]) - bias
			if (hex(range[3]) - hex(range[2]) > 64)
				printf "branch %s %s %x call\n", call, file, hex(range[3]) - 1 - bias
		}'
}

for bits in 64 32; do
	g++ -m$bits -O2 -fPIC -fcf-protection=none -S -o compiled.s "$fixtures/compiled.cc"
	gcc -m$bits -shared -nostdlib -Wa,-L -Wl,--discard-none -o compiled compiled.s
	strip -o compiled-$bits compiled
	call="compiled-$bits $(first_branch compiled 'call +\\*')"
	tail_call="compiled-$bits $(first_branch compiled 'jmp +\\*' --disassemble=tail_call)"
	nm compiled >labels
	expect_match labels ' choose\.cold$'
	expect_match labels ' interpret\.cold$'

	# ask SOURCE ANSWER: about each label of the input.
	ask()
	{
		awk -v from="$1" -v answer="$2" -v file=compiled-$bits "$HEX"'
			NR == FNR { at[$3] = $1; next }
			{ printf "branch %s %s %x %s %s\n", from, file, hex(at[$1]), $1, answer }' labels -
	}
	# The third number of a call site is its landing pad.
	grep -A 2 -E 'uleb128 \.LEHB[0-9]+-' compiled.s | grep -oP 'uleb128 \K\.L\d+(?=-)' >pads
	ask "$tail_call" proper <pads | expect_answers "$bits-bit landing pads"
	ask "$call" call <pads | grep -vFf <(awk '/cold$/ { sub(/^0+/, ""); print " " $1 " ." }' labels) |
		expect_answers "$bits-bit calls of landing pads"
	for function in choose interpret; do
		sed -n "/^$function:/,/\.size\t$function\.cold/p" compiled.s | grep -oP '^\.L\d+(?=:)' >own
		grep -oP '\.(long|quad)\t\K\.L\d+' compiled.s | grep -Fxf own |
			ask "compiled-$bits $(first_branch compiled 'jmp +\\*' --disassemble=$function)" proper |
			expect_answers "$bits-bit cases of $function"
	done

	libc=$(realpath "$(gcc -m$bits -print-file-name=libc.so.6)")
	ask_frames "$libc" | expect_answers "frames of $libc"
	ask_entries "$libc" "$call" | expect_answers "entries of $libc"
done

echo 'int main(void) { return 0; }' | gcc -x c -static -s -o static -
ask_frames static | expect_answers "frames of a static program"
ask_entries static "$call" | expect_answers "entries of a static program"
