#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# stress-ng's stressors, part of Python's own test suite and two JITs end as they do untraced.
. "$ROOT/tests/support/lib.sh"

stepped=(rawpmu record --step -o /dev/null --)

cpu=(cpu atomic branch bsearch context fp-error funccall funcret goto icache jpeg longjmp matrix nop
	qsort regs stackmmap str tree tsc vecfp vecmath vecshuf vecwide zlib)
signals=(alarm bad-altstack itimer kill sigabrt sigchld sigfd sigfpe sigio signal signest sigpending
	sigpipe sigq sigrt sigsegv sigsuspend sigtrap timer)
processes=(clone daemon exit-group fork futex mmapfixed mprotect pthread session usersyscall vdso vfork
	vforkmany wait x86syscall zombie)

# stress STRESSOR [PREFIX...]: each checks its own results.
stress()
{
	local status=0

	"${@:2}" stress-ng "--$1" 2 --timeout 1 --verify >log 2>&1 || status=$?
	echo "$1: status $status, $(grep -c 'fail:' log) failures, $(grep -o '[a-z]*successful run' log)"
}

for stressor in "${cpu[@]}" "${signals[@]}" "${processes[@]}"; do
	stress "$stressor" >>untraced
	stress "$stressor" "${stepped[@]}" >>traced
done
expect_same untraced traced
expect_match traced '^cpu: status 0, 0 failures, successful run$'

# python_cases [PREFIX...]: each case with its outcome.
python_cases()
{
	rm -f results.xml
	"$@" /usr/bin/python3 -m test -j2 --junit-xml results.xml test_{ctypes,decimal,epoll,exceptions} \
		test_{faulthandler,fork1,hashlib,io,json,math,mmap,os,posix,pty,re,resource,select,signal} \
		test_{struct,subprocess,threading,threadsignals,time,zlib} >log 2>&1 || :
	/usr/bin/python3 -c 'import xml.etree.ElementTree as tree
for case in tree.parse("results.xml").iter("testcase"):
    print(case.get("name"), [part.tag for part in case if not part.tag.startswith("system")])' | sort
}

python_cases >untraced
python_cases "${stepped[@]}" >traced
expect_same untraced traced
expect_match traced 'test_signal\..* \[\]$'
echo "$(wc -l <traced) of Python's cases end as they do untraced"

# Both compile the function while it runs. The 30th Fibonacci number is 832,040.
expect_equal "node's result" "$("${stepped[@]}" node -p 'function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2) }; f(30)')" 832040
expect_equal "LuaJIT's result" \
	"$("${stepped[@]}" luajit -e 'function f(n) return n < 2 and n or f(n - 1) + f(n - 2) end print(f(30))')" 832040
