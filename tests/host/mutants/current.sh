#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each mutant still applies and names a case that exists. This builds nothing.

# shellcheck source=tests/host/mutants/lib.sh
. "$ROOT/tests/host/mutants/lib.sh"

for mutant in $(mutants); do
	mutate "$mutant" "$ROOT" --dry-run
	header "$mutant" Says >/dev/null
	expect_match "$ROOT/tests/$(header "$mutant" Test)" "[( ]$(header "$mutant" Case)[,)]"
done
