# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Shared by the tests of the runner, which run on the host.

. "$ROOT/tests/support/lib.sh"

RUN=("$ROOT/tests/vm/run" --kernel "$RAWPMU_VM_KERNEL" --no-module)
