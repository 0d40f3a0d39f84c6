#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Linux's own YNL client drives per-CPU counters and reads the tables, on skylake.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

PYTHONPATH=$("$ROOT/tests/vm/linux-source" tools)/tools/net/ynl python3 -B - "$ROOT/uapi/rawpmu.yaml" <<'END'
import errno
import os
import sys
from typing import Any

from lib import NlError, YnlFamily


def connect() -> YnlFamily:
    return YnlFamily(sys.argv[1], schema="")


def refused(family: YnlFamily, operation: str, request: dict[str, Any], error: int,
            words: str) -> None:
    try:
        family.do(operation, request)
    except NlError as refusal:
        assert refusal.error == error and words in str(refusal), refusal
    else:
        raise AssertionError(f"{operation} {request} was not refused")


def claimed(family: YnlFamily) -> bool:
    return "held" in family.do("caps-get", {})["claim"]


ynl = connect()
core, = ynl.dump("core-get", {})
assert (core["version"], core["general"], core["fixed"]) == (4, 0xf, 0x7), core
assert core["event"][1] == {"name": "instructions", "config": 0xc0, "fixed": 1, "bit": 1,
                            "present": 1}, core

events = [{"config": 0xc0, "exclude-kernel": True},
          {"config": 0x1b7, "config1": 0x10001, "exclude-kernel": True}]
refused(ynl, "count-get", {}, errno.ENODATA, "counts nothing")
refused(ynl, "count-start", {"cpu": [9], "event": events}, errno.ENXIO, "no CPU 9")
refused(ynl, "count-start", {"event": [{"config1": 1}]}, errno.EINVAL, "no config")
refused(ynl, "count-start", {"event": events[:1] * 33}, errno.EINVAL, "at most 32")
assert not claimed(ynl)

os.sched_setaffinity(0, {1})
ynl.do("count-start", {"cpu": [1], "event": events})
counts = ynl.do("count-get", {"cpu": [1]})
instructions, offcore = counts["value"]
assert instructions > 0 and offcore == instructions * (1 + 0x10001 % 251), counts
assert counts["disturbed"] == 0 and counts["running-ns"] == [counts["time-ns"]] * 2, counts
refused(ynl, "count-get", {"cpu": [0]}, errno.ENXIO, "CPU 0")
ynl.do("count-end", {})
assert not claimed(ynl)

# A socket's counters end with it.
other = connect()
other.do("count-start", {"event": events})
assert other.do("count-get", {})["value"][0] > 0 and claimed(ynl)
other.sock.close()
while claimed(ynl):
    os.sched_yield()

os.setuid(65534)
refused(ynl, "count-start", {"event": events}, errno.EPERM, "CAP_PERFMON")
END
