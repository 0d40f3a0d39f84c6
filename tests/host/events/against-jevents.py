#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Every core event of every table encodes as perf's own jevents.py has it.

The tables are whichever were downloaded, so nothing here names a release's contents.
"""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

BUILD = Path(os.environ["BUILD"])
ARCH = (BUILD / "event-tables/arch").resolve(strict=True)

sys.dont_write_bytecode = True
sys.path.insert(0, str(ARCH.parent))
import jevents  # noqa: E402

# The shifts that Linux's drivers publish under /sys/devices/cpu/format.
SHIFTS = {"edge": 18, "any": 21, "inv": 23, "cmask": 24}
EXTRA_TERMS = ("offcore_rsp", "ldlat", "frontend")
PMUS = ("cpu", "cpu_core", "cpu_atom", "cpu_lowpower")
KNOWN_MSRS = (0, 0x1A6, 0x1A7, 0x3F6, 0x3F7)
AT_LEAST = {"x86": 16000, "arm64": 2500, "powerpc": 2400}

# The map gives these to a neighbouring generation. Linux's CPU code does not.
BETTER_THAN_MAP = {"AuthenticAMD-23-5": "amdzen1", "AuthenticAMD-25-3": "amdzen3"}

# perf gives these names one code on every CPU, even where the vendor gives another.
OVERRIDDEN = ("inst_retired.any_p", "cpu_clk_unhalted.ref")

Encoding = tuple[int, int]


def rawpmu(*args: str) -> list[dict]:
    done = subprocess.run([BUILD / "bin/rawpmu", *args], capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"FAIL: rawpmu {' '.join(args[:4])}: {done.stderr.decode()[:2000]}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def pack(arch: str, terms: str) -> Encoding:
    config = config1 = 0
    for term in terms.split(","):
        key, text = term.split("=")
        value = 0 if text == "None" else int(text, 0)
        if key == "event":
            config |= value & 0xFF | value >> 8 << 32 if arch == "x86" else value
        elif key == "umask":
            config |= (value & 0xFF) << 8 | value >> 8 << 40
        elif key in EXTRA_TERMS:
            config1 = value
        elif key != "period":
            config |= value << SHIFTS[key]
    return config, config1


def expected_events(arch: str, table: str) -> dict[tuple[str, str], set[Encoding]]:
    """A few tables have one name twice."""
    events: dict[tuple[str, str], set[Encoding]] = {}
    for path in (ARCH / arch / table).glob("*.json"):
        for entry in json.loads(path.read_text()):
            if not isinstance(entry, dict) or "MetricExpr" in entry:
                continue
            pmu = entry.get("Unit", "cpu")
            msr = int(entry.get("MSRIndex", "0").split(",")[0], 0)
            if pmu not in PMUS or msr not in KNOWN_MSRS:
                continue
            name = jevents.JsonEvent(entry).name
            if name in OVERRIDDEN and "Fixed" not in entry["Counter"]:
                entry["EventName"] = "any other"
            if name:
                code = pack(arch, jevents.JsonEvent(entry).event)
                events.setdefault((name, pmu), set()).add(code)
    return events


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


def check_table(arch: str, table: str, cpus: list[str]) -> int:
    """The first CPU has every core type that the table has."""
    expected = expected_events(arch, table)
    names = sorted({name for name, _ in expected})
    lines = rawpmu("encode", "--json", "--cpu", cpus[0], *names)
    actual = {(line["event"], line["pmu"]): (int(line["config"], 16), int(line["config1"], 16))
              for line in lines}
    wrong = [f"{key}: {actual.get(key)} instead of {expected.get(key)}"
             for key in sorted(expected.keys() | actual.keys())
             if actual.get(key) not in expected.get(key, ())]
    if wrong:
        sys.exit(f"FAIL: {len(wrong)} in {table}:\n" + "\n".join(wrong[:20]))
    for cpu in cpus:
        sources = {line["source"] for line in rawpmu("events", "--json", "--cpu", cpu, names[0])}
        if table not in sources:
            sys.exit(f"FAIL: {cpu} gets {sources} instead of {table}")
    return len(expected)


def main() -> None:
    for arch, at_least in AT_LEAST.items():
        jevents.preprocess_arch_std_files(str(ARCH / arch))
        tables = cpus_by_table(arch)
        count = sum(check_table(arch, table, cpus) for table, cpus in tables.items())
        print(f"{arch}: {count} events of {len(tables)} tables agree")
        if count < at_least:
            sys.exit(f"FAIL: {arch} should have at least {at_least}")


main()
