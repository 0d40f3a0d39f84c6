#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Turns a trace into one CSV row of features for each syscall.

    rawpmu report --json trace.rp | features.py > features.csv

Apart from seq and tid, no column depends on where code was loaded, so they are
the same on every run of a program, stripped or not.
"""

import csv
import fileinput
import hashlib
import json
import sys
from collections import Counter
from typing import Any

KINDS = ["cond", "jump", "ind_jmp", "call", "ind_call", "ret", "unknown"]
COLUMNS = ["seq", "tid", "syscall", "abi", "site", "path", "branches", "fresh", "overrun", "gap",
           *KINDS, "distinct", "files", "crossings", "anon"]


def file_of(place: str) -> str:
    """'/bin/ls+0x4a10' is in '/bin/ls', and '[anon]' in itself."""
    return place.rpartition("+0x")[0] or place


def as_text(name: str) -> str:
    """Keeps a file's name on one line, and from being a spreadsheet's formula."""
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)
    return text if text.startswith(("/", "[")) else "'" + text


def features(record: dict[str, Any]) -> dict[str, object]:
    branches = record["branches"]
    path = [(branch["from_obj"], branch["to_obj"]) for branch in branches]
    files = [(file_of(source), file_of(target)) for source, target in path]
    kinds = Counter(branch["kind"] for branch in branches)
    return {
        "seq": record["seq"],
        "tid": record["tid"],
        "syscall": record["name"],
        "abi": record["abi"],
        "site": as_text(record["ip_obj"]),
        # The letter keeps a spreadsheet from reading it as a number.
        "path": "p" + hashlib.sha256(json.dumps(path).encode()).hexdigest()[:16],
        "branches": len(branches),
        "fresh": record["fresh"],
        "overrun": int("overrun" in record["flags"]),
        "gap": int("gap" in record["flags"]),
        **{kind: kinds[kind] for kind in KINDS},
        "distinct": len(set(path)),
        "files": len({file for pair in files for file in pair}),
        "crossings": sum(source != target for source, target in files),
        "anon": sum(source == "[anon]" for source, _ in files),
    }


def main() -> None:
    writer = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    writer.writeheader()
    with fileinput.input(mode="rb") as lines:
        try:
            for line in lines:
                record = json.loads(line)
                if record["type"] == "enter":
                    writer.writerow(features(record))
        except (ValueError, KeyError, TypeError):
            sys.exit(f"{lines.filename()}: line {lines.filelineno()} is not from rawpmu's --json,"
                     " with symbols")
        except OSError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
