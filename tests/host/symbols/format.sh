#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The architecture and the payloads in trace files, against a separate writer and reader.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

files=$ROOT/tests/fixtures/trace-files
old=$files/version-1.rp

# The numbers are elf.h's EM_X86_64, EM_AARCH64 and EM_RISCV.
stepped record -o new.rp -- ./remap
rawpmu report --json new.rp >new.json
"$files/read-format.py" new.rp new.json >facts
expect_equal "a new file's machine" "$(head -n 1 facts)" 'machine 62'
expect_error 1 'profiles are for traces from x86-64 only' \
	rawpmu report --profile /dev/null "$files/ls-ppc64le.rp"
expect_error 1 'profiles are for traces from x86-64 only' rawpmu learn -o profile "$files/ls-aarch64.rp"
"$files/extend.py" 243 <"$old" >riscv.rp
expect_error 1 'does not know \(ELF machine 243\)' rawpmu report riscv.rp

# Unknown payloads change no output. The fixture has timing before them, and counts after.
"$files/extend.py" 62 <"$old" >payloads.rp
for command in report 'report --json' 'report --summary' 'export --to dot' 'export --to perf' \
	'export --to '{ctf,perfetto,folded}; do
	read -ra words <<<"$command"
	rm -rf without with
	rawpmu "${words[@]}" -o without "$old" 2>/dev/null
	rawpmu "${words[@]}" -o with payloads.rp 2>/dev/null
	diff -r without with || fail "payloads change the output of $command"
done

# The library keeps them as it reads and writes a file.
"$programs/repeat" payloads.rp 0 >copy.rp
rawpmu report --json copy.rp >copy.json 2>/dev/null
"$files/read-format.py" copy.rp copy.json >facts
expect_equal "the short payloads" "$(grep -c ' 70000 616263$' facts)" "$(wc -l <copy.json)"
expect_equal "the long payloads" "$(grep -c " 70001 $(printf 'ff%.0s' {1..3000})$" facts)" \
	"$(wc -l <copy.json)"

# A file with both additions, which every later release must read. It also seeds the fuzzer.
rawpmu report --json "$files/version-1-payloads.rp" >fixture.json 2>/dev/null
expect_same fixture.json <(rawpmu report --json "$old" 2>/dev/null)

# check_caller FILE: it has what tests/fixtures/trace-files/caller.c does.
check_caller()
{
	rawpmu report --json "$1" >caller.json 2>/dev/null
	"$files/read-format.py" "$1" caller.json >/dev/null
	jq -c 'select(.type == "enter") | [.comm, .name] +
		[to_entries[] | select(.key | IN("path", "path2", "argv", "sockaddr")) | .value]' \
		caller.json >calls
	expect_same calls - <<-'END'
		["caller","openat","/absent/file"]
		["caller","openat",null]
		["caller","rename","/absent/old","/absent/new"]
		["caller","prctl"]
		["renamed","connect",{"family":"inet","addr":"127.0.0.1","port":80}]
		["renamed","execve","/absent/program",["absent","","two words"]]
		["renamed","exit"]
	END
}

# The module recorded this file for user 1000, and every later release must read it.
check_caller "$files/version-2-payloads.rp"
expect_equal "its users" "$(jq .uid caller.json | uniq)" 1000

# Likewise "record -j u,k -e getppid -- generator name=f run".
rawpmu report --json "$files/version-2-names.rp" >names.json 2>/dev/null
"$files/read-format.py" "$files/version-2-names.rp" names.json >/dev/null
expect_equal "its names" "$(marks names.json '.ip_obj, .ip_sym, .branches[0].to_obj' | xargs)" \
	'[anon] f+0x7 [kernel]'
expect_match names.json '"to_sym":"rawpmu_probe_sys_exit\+0x0"'

# A trace without branches.
stepped record --depth 0 -o bare.rp -- "$BUILD/tests/fixtures/trace-files/caller"
check_caller bare.rp
stepped record --depth 0 -o bare.rp -- ./remap
expect_equal "the branches at depth 0" "$(rawpmu report --json bare.rp | jq '.branches | length' | uniq)" 0

# Histories that come again, and branches that have only moved.
for how in '' move; do
	"$programs/repeat" new.rp 300 $how >again.rp
	rawpmu report --json again.rp >again.json
	"$files/read-format.py" again.rp again.json
done
