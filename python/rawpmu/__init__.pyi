# SPDX-License-Identifier: LGPL-2.1-or-later
"""Traces, counters, MSRs and event names, through rawpmu's C libraries."""

from collections.abc import Iterable
from os import PathLike
from typing import Final, Literal, NamedTuple, TypeAlias, final

_Path: TypeAlias = str | bytes | PathLike[str] | PathLike[bytes]
_Type: TypeAlias = Literal[
    "enter", "exit", "fork", "exec", "signal", "end", "lost", "map", "snapshot"
]

__version__: Final[str]

@final
class Branch:
    """The attributes are the keys of a branch in JSON. One that it lacks is None."""

    from_: Final[int]
    to: Final[int]
    kind: Final[str | None]
    from_sym: Final[str | None]
    from_obj: Final[str | None]
    from_line: Final[str | None]
    to_sym: Final[str | None]
    to_obj: Final[str | None]
    to_line: Final[str | None]
    cycles: Final[int | None]
    mispredicted: Final[bool | None]

@final
class Record:
    """The attributes are the keys of a record in JSON. One that it lacks is None."""

    type: Final[_Type]
    seq: Final[int]
    pid: Final[int]
    tid: Final[int]
    cpu: Final[int]
    time_ns: Final[int]
    comm: Final[str | None]
    uid: Final[int | None]
    euid: Final[int | None]
    ip: Final[int | None]
    ip_sym: Final[str | None]
    ip_obj: Final[str | None]
    ip_line: Final[str | None]
    branches: Final[tuple[Branch, ...]]
    fresh: Final[int]
    flags: Final[list[str]]
    counts: Final[dict[str, int | None] | None]
    nr: Final[int | None]
    name: Final[str | None]
    abi: Final[str | None]
    args: Final[tuple[int, int, int, int, int, int] | None]
    ret: Final[int | None]
    error: Final[str | None]
    path: Final[str | None]
    path2: Final[str | None]
    argv: Final[list[str | None] | None]
    sockaddr: Final[tuple[str, str | None, int | None] | None]
    cut: Final[bool]
    child: Final[int | None]
    thread: Final[bool | None]
    followed: Final[bool | None]
    old_tid: Final[int | None]
    signo: Final[int | None]
    signal: Final[str | None]
    code: Final[int | None]
    addr: Final[int | None]
    reason: Final[str | None]
    status: Final[int | None]
    count: Final[int | None]
    start: Final[int | None]
    end: Final[int | None]
    gone: Final[bool | None]

@final
class Trace:
    """The records of a command, or of a running process, as they are made."""

    returncode: Final[int | None]
    def __new__(
        cls,
        command: Iterable[_Path] | None = None,
        *,
        pid: int = 0,
        syscalls: str | Iterable[str] | None = None,
        filter: str | None = None,
        depth: int = 0,
        timing: bool = False,
        count: str | Iterable[str] | None = None,
        step: bool = False,
        names: bool = True,
        lines: bool = False,
    ) -> Trace: ...
    def detach(self) -> None: ...
    def __iter__(self) -> Trace: ...
    def __next__(self) -> Record: ...
    def close(self) -> None: ...
    def __enter__(self) -> Trace: ...
    def __exit__(self, *exception: object) -> None: ...

@final
class TraceFile:
    """The records of a file that `rawpmu record` wrote."""

    def __new__(cls, path: _Path, *, names: bool = True, lines: bool = False) -> TraceFile: ...
    def __iter__(self) -> TraceFile: ...
    def __next__(self) -> Record: ...
    def close(self) -> None: ...
    def __enter__(self) -> TraceFile: ...
    def __exit__(self, *exception: object) -> None: ...

@final
class Counters:
    """Counts events from now on: for the calling thread, for a process or on some CPUs."""

    def __new__(
        cls, events: str | Iterable[str], *, pid: int = 0, cpus: Iterable[int] | None = None
    ) -> Counters: ...
    def read(self, cpu: int | None = None) -> dict[str, int | float | None]: ...
    def close(self) -> None: ...
    def __enter__(self) -> Counters: ...
    def __exit__(self, *exception: object) -> None: ...

@final
class MSRs:
    """Reads and writes model-specific registers. Closing it undoes its writes."""

    def read(self, register: int | str, cpu: int = 0) -> int: ...
    def write(
        self, register: int | str, value: int, cpu: int = 0, *, mask: int = ..., keep: bool = False
    ) -> int: ...
    def restore(self, *, kept: bool = False) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> MSRs: ...
    def __exit__(self, *exception: object) -> None: ...

@final
class Encoding(NamedTuple):
    pmu: str | None
    config: int
    config1: int
    user: bool
    kernel: bool

@final
class Event(NamedTuple):
    name: str
    pmu: str | None
    description: str
    source: str

@final
class Catalog:
    """The event names of this machine, or of another CPU."""

    cpu: Final[str]
    def __new__(cls, cpu: str | None = None, files: Iterable[_Path] = ()) -> Catalog: ...
    def encode(self, event: str, /) -> list[Encoding]: ...
    def events(self) -> list[Event]: ...
