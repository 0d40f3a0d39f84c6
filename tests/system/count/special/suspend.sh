#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs sleeper.c in a guest of its own. The host's files do not survive a suspend,
# so the program and its libraries first move to memory.

# shellcheck source=tests/lib.sh
. "$ROOT/tests/lib.sh"

# shellcheck disable=SC2016
"$ROOT/tests/vm/run" --cpu "${MODEL:-skylake}" --kernel "${KERNEL:-6.12}" --timeout 200 -- sh -ec '
	cd "$TMPDIR"
	cp "$0" $(ldd "$0" | grep -o "/[^ ]*") .
	exec ./ld-linux-x86-64.so.2 --library-path . ./sleeper' \
	"$BUILD/tests/system/count/special/sleeper"
