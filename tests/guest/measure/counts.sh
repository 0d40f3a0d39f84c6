#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rawpmu measure counts what the instructions are, at the amounts of docs/pmu-model.md.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

# measures EXPECTED OPTION...
measures()
{
	expect_status 0 rawpmu measure --json "${@:2}"
	expect_equal "the counts for ${*:2}" "$(jq .per_run out | xargs)" "$1"
}

measures '3 24' --asm 'nop; nop; nop'
expect_match out '^\{"event":"instructions:u","per_run":3\.0,'
measures '0 0' --asm ''
# shellcheck disable=SC2016
measures '11 5' -e instructions:u,branches:u --asm 'mov $5, %ecx; 1: dec %ecx; jnz 1b'
measures '2 16' --intel --init 'mov [r14], r14' --asm 'mov r14, [r14]; add rax, 1'
measures '1 8' --asm nop --unroll 7 --loops 50
measures '1 8' --asm nop --unroll 1 --basic --runs 1 --warm-up 0

echo "more events than fit"
event=r01ee:u
[[ $RAWPMU_VM_CPU != zen* ]] || event=r1000001ee:u
list=$(printf "$event,%.0s" {1..40})
measures "$(printf '26 %.0s' {1..40})2" -e "${list}instructions:u" --asm 'nop; nop'

echo "pinned on a hybrid, one pass has all of that core's counters"
case $RAWPMU_VM_CPU in
alderlake) general=(8 6) ;;
arrowlake-h) general=(10 8 8) ;;
*) exit ;;
esac
for cpu in "${!general[@]}"; do
	list=$(printf "$event,%.0s" $(seq "${general[cpu]}"))
	measures "$(printf '13 %.0s' $(seq "${general[cpu]}"))1" -C "$cpu" -e "{${list}instructions:u}" --asm nop
	expect_status 1 rawpmu measure -C "$cpu" -e "{$list$event}" --asm nop
	expect_match err 'must count in one pass'
done
measures '32 1' -e slots:u,cpu_core/instructions/u --asm nop
measures 1 -C 1 -e BR_INST_RETIRED.NEAR_TAKEN:u --asm 'jmp 1f; 1:'
