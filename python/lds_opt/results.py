"""The results, which are the commands' JSON as lists and dicts. The files in `schemas/` describe every field."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

Record = dict[str, Any]


class Decision(TypedDict):
    rule: str
    outcome: str
    kernel: str | None
    kernels: list[str]
    function: str | None
    variables: list[str]
    site: str
    message: str
    prices: list[Record]
    advice: list[Record]
    remedy: str | None
    rule_location: Record
    marks: list[Record]


class Explanation(TypedDict):
    version: int
    rules: list[str]
    refusal: str | None
    decisions: list[Decision]
    frames: list[Record]
    untried: int


class Frame(TypedDict):
    name: str
    cpu: str
    group_size: list[int]
    launch: Record
    bytes: int
    allocated: int
    padding: int
    reserved: int
    floor: int
    limit: int
    dynamic: bool
    occupancy: int
    llc_occupancy: int
    tier_up: Record | None
    tier_down: Record | None
    tiers: list[Record]
    group: int
    variables: list[Record]
    private_arrays: list[Record]


class Report(TypedDict):
    version: int
    refusal: str | None
    kernels: list[Frame]
    skipped: list[str]
    groups: list[Record]


class Counts(TypedDict):
    name: str
    cpu: str
    wave_size: int
    launch: Record
    lds_instructions: int
    lds_cycles: int
    bank_conflicts: int
    address_conflicts: int
    lds_bytes_read: int
    lds_bytes_written: int
    barriers: int
    global_bytes_read: int
    global_bytes_written: int
    operations: int
    complete: bool
    stop: Record | None
    depends_on_data: bool
    depends_on_arguments: bool
    lds_occupancy: int
    backend: Record | None
    notes: list[str]
    variables: list[Record]
    lines: list[Record]
    accesses: list[Record]


class ComparedCounts(Counts, total=False):
    before: Counts | None


class Profile(TypedDict):
    version: int
    kernels: list[ComparedCounts]
    skipped: list[str]


class Finding(TypedDict):
    kind: Literal["race", "uninitialised", "out-of-bounds", "divergent-barrier"]
    cause: str
    variable: str | None
    offset: int | None
    element: list[int]
    message: str
    places: list[Record]
    help: str
    instances: int
    launch: Record


class Checked(TypedDict):
    name: str
    status: str
    reason: str | None
    findings: list[Finding]
    lds_accesses: Record
    launches: list[Record]
    notes: list[str]


class Races(TypedDict):
    version: int
    kernels: list[Checked]
