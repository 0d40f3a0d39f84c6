#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual's example turns every prefetcher off, on each kind of core, and none on.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

values()
{
	for ((cpu = 0; cpu < $(nproc); cpu++)); do
		rdmsr -p $cpu 0x1a4
	done | xargs
}
export -f values

# CPU by CPU: as real chips boot, with the L2's streamer off, and with all that Intel documents off.
case $RAWPMU_VM_CPU in
skylake) boot='0 0' no_l2='1 1' off='f f' ;;
sapphirerapids) boot='20 20' no_l2='21 21' off='2f 2f' ;;
alderlake) boot='0 0' no_l2='1 1' off='2f 3f' ;;
arrowlake-h) boot='0 80 0' no_l2='1 81 1' off='ef 1ff 1ff' ;;
*) fail "no values for this model" ;;
esac

modprobe msr
trap 'rawpmu msr restore' EXIT
expect_equal "the boot values" "$(values)" "$boot"

read -ra example < <(sed -n 's|^\(rawpmu msr write .* --\) \./benchmark .*prefetchers off.*|\1|p' \
	"$ROOT/docs/msr.md")
expect_equal "the example's values" "$("${example[@]}" bash -c values)" "$off"
expect_equal "a field's values" \
	"$(rawpmu msr write misc_feature_control.no_l2 1 -- bash -c values)" "$no_l2"
expect_equal "the values afterwards" "$(values)" "$boot"

case $RAWPMU_VM_CPU in
skylake)
	# Silicon takes this undocumented bit.
	wrmsr -p 1 0x1a4 0x800
	expect_equal "the example's values" "$("${example[@]}" bash -c values)" 'f 80f'
	wrmsr -p 1 0x1a4 0
	expect_error 1 'none of those bits of MSR 0x1a4' rawpmu msr write 0x1a4.no_l2_amp ones
	;;
arrowlake-h)
	# Small cores may share their prefetchers with each other, but not with a big one.
	rawpmu msr write -p 1 0x1a4 ones
	expect_error 125 'MSR 0x1a4 of CPU 1 is held' rawpmu msr write -p 2 0x1a4 ones -- true
	rawpmu msr write -p 0 0x1a4 ones -- true
	;;
esac
