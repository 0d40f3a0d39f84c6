#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The doctor names Intel PT, which takes Skylake's recorder.
. "$ROOT/tests/host/doctor/lib.sh"

modprobe msr
trap 'wrmsr -p 1 0x570 0' EXIT
wrmsr -p 1 0x570 1
expect_status 0 rawpmu doctor --json
expect_verdict lbr '^false true Intel PT is on, on 1 of the CPUs'

wrmsr -p 1 0x570 0
expect_status 0 rawpmu doctor --json
expect_verdict lbr '^true true 32 branches deep, except while Intel PT is on'
