#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Runs the case $PASSES or $FAILS, given as PROGRAM:CASE. A case must fail when
# the model is told to misbehave in a way that the case is there to notice.

set -eu

verdict='       OK '
[ -z "${FAILS-}" ] || verdict='  FAILED  '
target=${FAILS:-$PASSES}

"$BUILD/tests/guest/model/${target%:*}" "${target#*:}" >output 2>&1 || true
cat output
grep -qFx "[$verdict] ${target#*:}" output
