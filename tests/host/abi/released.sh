#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Today's libraries export all that the released ones did, and the released
# programs that need no module work with them.

# shellcheck source=tests/host/abi/released-lib.sh
. "$ROOT/tests/host/abi/released-lib.sh"

# As NAME@VERSION. The private ones only join the libraries of one release.
public_symbols()
{
	nm -D --defined-only "$1" | awk '$2 != "A" && !/@RAWPMU_PRIVATE$/ { print $3 }' |
		sed 's/@@/@/' | sort
}

for library in "${LIBRARIES[@]}"; do
	public_symbols "$OLD/build/lib/$library" >released
	public_symbols "$BUILD/lib/$library" >today
	expect_match released '^rawpmu_\w+@RAWPMU_'
	expect_equal "what $library has lost" "$(comm -23 released today)" ""
done

# Its other tests on the host expect faults and messages that have been mended since.
copy_released new-libraries "$BUILD/lib"
# With today's libraries it writes today's version of trace files, which its tests did not know.
cp "$ROOT/tests/fixtures/trace-files/read-format.py" new-libraries/tests/symbols/programs
sed -i '/version 2,/d' new-libraries/tests/symbols/record.sh
"$ROOT/tests/fixtures/released/run-tests.sh" new-libraries \
	unit/msr.c events/{syntax,search-and-decode}.sh symbols/{file.c,follow.c,names.sh,record.sh} \
	system/step/{family,signals}.c doctor/recorded.sh
