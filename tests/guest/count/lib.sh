# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the shell tests of counters share.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known

# shellcheck disable=SC2034
case $RAWPMU_VM_CPU in
zen*) taken=rc4:u fast=r1000002ee:u far=+syscalls ;;
alderlake | arrowlake-h) taken=BR_INST_RETIRED.NEAR_TAKEN:u fast=cpu_core/r02ee/u far= ;;
*) taken=r20c4:u fast=r02ee:u far= ;;
esac

# expected PROGRAM instructions|branches|taken|syscalls
expected()
{
	awk -v what="$2" '
		$1 == "syscall" { value["syscalls"]++ }
		$1 == "total" { value["instructions"] = $2; value["branches"] = $3; value["taken"] = $4 }
		END { print value[what] }' "$known/$1.expect"
}

# count_of FILE EVENT: the count in stat's JSON. jq would round a large one.
count_of()
{
	grep -F "{\"event\":\"$2\"," "$1" | sed -E 's/.*"count":([^,]*),.*/\1/'
}

# make_cgroup NAME: one that perf can count. Linux gives its controller to new cgroups only
# once the root's list of controllers has changed.
make_cgroup()
{
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	echo -pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "/sys/fs/cgroup/$1"
}

# expect_refusal REGEX CMD...: one line, besides the note that an unlisted model gets.
expect_refusal()
{
	expect_status 125 "${@:2}"
	sed '/^rawpmu: no table lists /d' err >refusal
	expect_match refusal "$1"
	expect_equal "the number of lines" "$(wc -l <refusal)" 1
}
