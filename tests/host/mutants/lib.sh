# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A mutant is a patch that breaks the module on purpose. Its header has:
#
#   Test:  a program under tests/, which must pass without the patch and fail with it
#   Case:  which of its cases
#   Says:  a regular expression for the failure, so that no other counts
#
# $MUTANTS is a pattern that chooses among them.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

mutants()
{
	local patch

	for patch in "$ROOT"/tests/fixtures/mutants/${MUTANTS:-*}.patch; do
		basename "$patch" .patch
	done
}

# header MUTANT FIELD
header()
{
	sed -n "s/^$2: *//p" "$ROOT/tests/fixtures/mutants/$1.patch" | grep . || fail "$1 has no $2"
}

# mutate MUTANT DIR [OPTION...]
mutate()
{
	patch -s -p1 --force --no-backup-if-mismatch -d "$2" -i "$ROOT/tests/fixtures/mutants/$1.patch" \
		"${@:3}" || fail "$1.patch no longer applies"
}
