#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Every core event of every table encodes as perf's own jevents.py has it.

The tables are whichever were downloaded, so nothing here names a release's contents.
"""

import json
import os
import subprocess
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.environ["ROOT"] + "/tests/support")
from event_tables import ARCH, BUILD, cpus_by_table  # noqa: E402

sys.path.insert(0, str(ARCH.parent))
import jevents  # noqa: E402

# The shifts that Linux's drivers publish under /sys/devices/cpu/format.
SHIFTS = {"edge": 18, "any": 21, "inv": 23, "cmask": 24}
EXTRA_TERMS = ("offcore_rsp", "ldlat", "frontend")
PMUS = ("cpu", "cpu_core", "cpu_atom", "cpu_lowpower")
KNOWN_MSRS = (0, 0x1A6, 0x1A7, 0x3F6, 0x3F7)
AT_LEAST = {"x86": 16000, "arm64": 2500, "powerpc": 2400}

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
