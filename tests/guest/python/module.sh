#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The Python manual's examples that need the module, and exact counts, on skylake.

# shellcheck source=tests/support/python.sh
. "$ROOT/tests/support/python.sh"

example 1
expect_match out '^openat / .*open.*\+0x[0-9a-f]+$'
example 3
expect_match out '^IPC 0\.125$'
expect_match out ' joules$'
example 4
expect_equal "the prefetcher control" "$(cat out) $(rawpmu msr read -p 1 -x 0x1a4)" "0x0 0x1 0"

known=$BUILD/tests/fixtures/known/small
python3 -X dev - "$known" "$(awk '$1 == "total" { print $2 }' "$known.expect")" <<'END'
import rawpmu, sys, unittest

check = unittest.TestCase()
with rawpmu.Trace([sys.argv[1]], count="instructions:u") as trace:
    total = sum(record.counts["instructions:u"] for record in trace if record.counts)
check.assertEqual((total, trace.returncode), (int(sys.argv[2]), 0))

with rawpmu.Counters("instructions:u,r01ee:u", cpus=range(2)) as counters:
    counts = counters.read(1)
    check.assertEqual(counts["r01ee:u"], 13 * counts["instructions:u"])
    check.assertRaises(OSError, counters.read, 7)
check.assertRaises(ValueError, counters.read)
check.assertRaisesRegex(OSError, "only 4 of the 5", rawpmu.Counters, ["r01ee"] * 5)

with rawpmu.MSRs() as msrs:
    check.assertRaisesRegex(PermissionError, "allowlist", msrs.write, 0x20c, 0x1000)
    check.assertRaises(OverflowError, msrs.read, 1 << 32)
    check.assertRaises(OverflowError, msrs.write, 0x1a4, -1)
    msrs.write(0x1a4, 2, keep=True)
with rawpmu.MSRs() as msrs:
    check.assertEqual(msrs.read(0x1a4), 2)
    msrs.restore(kept=True)
    check.assertEqual(msrs.read(0x1a4), 0)
END
