#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""read-format.py TRACE JSON: reads TRACE as docs/trace-files.md describes it,
without the library, and compares that with the output of report --json."""

import json
import struct
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

TYPES = [None, "enter", "exit", "fork", "exec", "signal", "end", "lost", "snapshot", "map"]
KINDS = ["unknown", None, None, "cond", "jump", "ind_jmp", "call", "ind_call", "ret"]
FILELESS = ["[unknown]", "[anon]", "[kernel]"]
MASK = 2**64 - 1
FLAG_TIMING = 4

Fields = dict[str, Any]


@dataclass
class Body:
    data: bytes
    at: int = 0

    def number(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def signed(self) -> int:
        value = self.number()
        return value >> 1 ^ -(value & 1)

    def raw(self) -> bytes:
        size = self.number()
        self.at += size
        return self.data[self.at - size:self.at]

    def string(self) -> str:
        return self.raw().decode()


@dataclass
class Lane:
    pid: int = 0
    details: list[int] = field(default_factory=lambda: [0] * 8)
    history: list[Fields] = field(default_factory=list)


def entries(data: bytes) -> Iterator[tuple[int, Body]]:
    assert data[:12] == b"\x89RAWPMU\n\1\0\0\0"
    at = 12
    while at < len(data):
        kind, size = struct.unpack_from("<BH", data, at)
        end = at + 3 + size
        assert struct.unpack_from("<I", data, end)[0] == zlib.crc32(data[at:end])
        yield kind, Body(data[at + 3:end])
        at = end + 4


class Reader:
    def __init__(self) -> None:
        self.seq = self.time = self.base = 0
        self.count_names: list[str] = []
        self.objects = list(FILELESS)
        self.functions: list[tuple[str, int, str]] = []
        self.sources: list[str] = []
        self.places: list[tuple[int, str, Fields]] = [
            (0, "unknown", {"sym": name, "obj": name}) for name in FILELESS]
        self.edges: dict[int, Fields] = {}
        self.lanes: dict[int, Lane] = defaultdict(Lane)

    def address(self, body: Body, role: str) -> Fields:
        first = body.number()
        if first & 1:
            path, start, name = self.functions[body.number()]
            within = body.number()
            words = {"obj": f"{path}+{start + within:#x}"}
            words["sym"] = f"{name}+{within:#x}" if name else words["obj"]
            if first & 2:
                words["line"] = f"{self.sources[body.number()]}:{body.number()}"
            self.places.append((start + within, str(KINDS[first >> 2]), words))
        offset, kind, words = self.places[-1 if first & 1 else first >> 1]
        self.base += body.signed()
        fields = {f"{role}_{key}": value for key, value in words.items()}
        fields[role] = hex(self.base + offset & MASK)
        return fields | ({"kind": kind} if role == "from" else {})

    def branch(self, body: Body, has_timing: bool) -> Fields:
        slot, is_new = divmod(body.number(), 2)
        if is_new:
            self.edges[slot] = self.address(body, "from") | self.address(body, "to")
        branch = dict(self.edges[slot])
        flags, cycles = (body.number(), body.number()) if has_timing else (0, 0)
        if flags & 3:
            branch["mispredicted"] = bool(flags & 2)
        return branch | ({"cycles": cycles} if cycles else {})

    def record(self, body: Body) -> Fields:
        kind, flags = TYPES[body.number()], body.number()
        self.seq += body.signed()
        self.time += body.signed()
        tid = body.number()
        lane = self.lanes[tid % 4096]
        lane.pid += body.signed()
        record: Fields = {"type": kind, "seq": self.seq, "time_ns": self.time, "tid": tid,
                          "pid": lane.pid, "cpu": body.number(), "branches": []}
        ip = self.address(body, "ip")
        changed = body.number()
        for word in range(8):
            if changed >> word & 1:
                lane.details[word] = lane.details[word] + body.signed() & MASK
        if kind == "map":
            name, _ = body.string(), self.objects[body.number()]
            return record | {"start": hex(lane.details[0])} | ({"path": name} if name else {})
        if kind in ("enter", "exit"):
            record |= ip | {"nr": lane.details[0] & 0xFFFFFFFF,
                            "args": [hex(word) for word in lane.details[1:7]]}

        count = body.number()
        if count:
            record["fresh"], stored, skipped = body.number(), body.number(), body.number()
            new = [self.branch(body, bool(flags & FLAG_TIMING)) for _ in range(stored)]
            record["branches"] = lane.history = (new + lane.history[skipped:])[:count]
        counts = {name: body.signed() for name in self.count_names[:body.number()]}
        return record | ({"counts": counts} if counts else {})

    def records(self, data: bytes) -> Iterator[Fields]:
        for kind, body in entries(data):
            if kind == 1:
                for _ in range(4):
                    body.number()
                self.count_names = [body.string() for _ in range(body.number())]
            elif kind == 2:
                self.objects.append(body.string())
            elif kind == 3:
                self.functions.append((self.objects[body.number()], body.number(), body.string()))
            elif kind == 4:
                self.sources.append(body.string())
            elif kind == 5:
                yield self.record(body)
        assert kind == 6


def main() -> None:
    with open(sys.argv[1], "rb") as trace, open(sys.argv[2], encoding="utf-8") as report:
        for record, line in zip(Reader().records(trace.read()), report, strict=True):
            reported = json.loads(line)
            if reported | record != reported:
                sys.exit(f"the file has {record}\nbut the report has {reported}")


if __name__ == "__main__":
    main()
