#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The commands on arm64 and Power, as far as they are alike there.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known
files=$ROOT/tests/fixtures/trace-files

if [ "$(uname -m)" = aarch64 ]; then
	abi=aarch64 trace=(--count instructions:u) check=(--empty --count instructions:u=instructions)
	features='module=true lbr=false counters=true offcore=false rdpmc=false msr=true perf=true mem=false'
else
	abi=ppc64le trace=() check=(--two-slots)
	features='module=true lbr=true counters=true offcore=false rdpmc=false msr=false perf=true mem=true'
fi

echo "a known program, live and from a file"
rawpmu trace "${trace[@]}" --json -o live.json -- "$known/small"
"$known/check" "${check[@]}" "$known/small.expect" live.json
expect_equal ABI "$(jq -r '.abi // empty' live.json | sort -u)" "$abi"
rawpmu record "${trace[@]}" -o small.rp -- "$known/small"
rawpmu report --json -o file.json small.rp
"$known/check" "${check[@]}" "$known/small.expect" file.json

echo "arguments, as strace shows them"
mkdir folder
strace -qq -o expected -e openat,mmap,ioctl -P folder -P "$PWD/folder" ls folder 2>/dev/null
rawpmu trace "${trace[@]}" -o calls -e openat -- ls folder
expect_match expected 'O_DIRECTORY'
expect_equal "the call" "$(grep -o 'openat(.*"folder".*) = [0-9]*' calls)" "$(grep openat expected)"

echo "io_uring's threads, which have no user registers on Power with Linux 6.1"
cat >worker.py <<'EOF'
import ctypes, os, sys, time

IO_URING_SETUP, SQPOLL = 425, 2
assert ctypes.CDLL(None).syscall(IO_URING_SETUP, 4, (ctypes.c_uint32 * 30)(0, 0, SQPOLL, 0, 1)) >= 0
time.sleep(0.1)
print(len(os.listdir("/proc/self/task")), flush=True)
while not os.path.exists(sys.argv[1]):
    time.sleep(0.1)
EOF
expect_equal threads "$(rawpmu trace --count instructions:u -e exit_group -o calls -- python3 worker.py .)" 2
expect_match calls exit_group
python3 worker.py stop >threads &
wait_until test -s threads
rawpmu trace --count instructions:u -e exit_group -o calls -p $! &
wait_until eval 'rawpmu status --json | jq -es "any(.threads == 2)" >/dev/null'
touch stop
wait
expect_match calls exit_group

echo "doctor and selftest"
expect_equal features "$(rawpmu doctor --json | jq -j '"\(.feature)=\(.available) "')" "$features "
expect_status 0 rawpmu selftest
expect_match out '^virtual .*an emulator'
expect_match out '^result +passed'

echo "what is x86's alone"
expect_error 125 'guard is for x86-64 only' rawpmu guard -- true
expect_error 125 'learn is for x86-64 only' rawpmu learn -- true
expect_error 1 'measure is for x86-64 only' rawpmu measure nop
expect_error 1 'scan is for x86-64 only' rawpmu scan
expect_error 125 '--step: .*x86-64 only' rawpmu trace --step -- true
expect_error 1 'x86-64 only' rawpmu report --profile none small.rp
expect_error 125 'offcore' rawpmu stat -e cpu/event=1,offcore_rsp=1/ -- true

echo "traces from every architecture"
"$ROOT/tests/host/symbols/architectures.sh"
rawpmu report --json "$files/version-1.rp" 2>/dev/null >old.json
expect_equal "an x86 trace's ABI" "$(jq -r '.abi // empty' old.json | sort -u)" x86_64

echo "Python"
PYTHONPATH=$BUILD/python python3 - "$known/small" "$abi" <<'EOF'
import sys
import rawpmu

count = ["instructions:u"] if sys.argv[2] == "aarch64" else None
entries = [r for r in rawpmu.Trace([sys.argv[1]], count=count) if r.type == "enter"]
assert len(entries) == 120, len(entries)
assert {r.abi for r in entries} == {sys.argv[2]}
EOF
