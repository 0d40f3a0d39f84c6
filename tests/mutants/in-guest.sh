# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The guest's half of noticed.sh. The modules are in the current directory.

# shellcheck source=tests/mutants/lib.sh
. "$ROOT/tests/mutants/lib.sh"

modules=$PWD
unnoticed=()

# try MUTANT MODULE: runs the mutant's case, and leaves what it says in "log".
try()
{
	local test

	test=$(header "$1" Test)
	if ! { wait_until rmmod rawpmu && insmod "$2"; }; then
		fail "cannot load $2"
	fi
	"$BUILD/tests/${test%.c}" "$(header "$1" Case)" >log 2>&1
}

cd "$TMPDIR" || exit

# All these come first, because a mutant may leave registers changed.
for mutant in $(mutants); do
	try "$mutant" "$RAWPMU_KO" || true
	expect_match log 'PASSED  \] 1 test'
done

for mutant in $(mutants); do
	if ! try "$mutant" "$modules/$mutant.ko" && grep -aE -m 1 "$(header "$mutant" Says)" log >said
	then
		echo "$mutant: $(<said)"
	else
		echo "$mutant: NOT NOTICED"
		cat log
		unnoticed+=("$mutant")
	fi
done
[ ${#unnoticed[@]} = 0 ] || fail "not noticed: ${unnoticed[*]}"
