# SPDX-License-Identifier: GPL-2.0
"""The downloaded event tables, and the CPUs that each is for."""

import csv
import os
import re
from pathlib import Path
from typing import Iterator

BUILD = Path(os.environ["BUILD"])
ARCH = (BUILD / "event-tables/arch").resolve(strict=True)

# The map gives these to a neighbouring generation. Linux's CPU code does not.
BETTER_THAN_MAP = {"AuthenticAMD-23-5": "amdzen1", "AuthenticAMD-25-3": "amdzen3"}


def candidate_ids(arch: str, patterns: list[str]) -> Iterator[str]:
    if arch == "arm64":
        yield from patterns
    elif arch == "powerpc":
        yield from (f"0x{version:04x}0200" for version in range(0x40, 0x90))
    else:
        for model in range(256):
            yield from (f"GenuineIntel-6-{model:X}-{step}" for step in (4, 5)[:1 + (model == 0x55)])
        for family in 18, 19:
            yield from (f"GenuineIntel-{family}-{model:X}-0" for model in range(16))
        for family, end in (23, 0x80), (25, 0xB0), (26, 0x30):
            yield from (f"AuthenticAMD-{family}-{model:X}-0" for model in range(1, end, 16))


def cpus_by_table(arch: str) -> dict[str, list[str]]:
    lines = (ARCH / arch / "mapfile.csv").read_text().splitlines()
    rows = [row for row in csv.reader(lines) if row[3:] == ["core"] and row[0][0] != "#"]
    cpus: dict[str, list[str]] = {row[2]: [] for row in rows}
    for cpu in candidate_ids(arch, [row[0] for row in rows]):
        for pattern, _, table, _ in rows:
            pattern = pattern.replace("[:xdigit:]", "0-9a-fA-F")
            if re.fullmatch(pattern, cpu) or re.fullmatch(pattern, cpu.rpartition("-")[0]):
                cpus[BETTER_THAN_MAP.get(cpu[:-3], table)].append(cpu)
                break
    return {table: ids for table, ids in cpus.items() if ids}
