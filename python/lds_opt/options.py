"""The keyword arguments, which are the command's options with `_` for `-`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypedDict


@dataclass(frozen=True)
class RuleText:
    """A rule set that is in no file. A name that ends in `.yaml` makes it YAML."""

    text: str
    name: str = "rules.ldsr"


Module = str | bytes | os.PathLike[str]
"""LLVM IR as text, the bytes of a file, or the path of one."""

RuleSet = str | os.PathLike[str] | RuleText
"""A shipped set's name, a file, or text."""


class ModuleOptions(TypedDict, total=False):
    """What every function takes."""

    mcpu: str | None
    mtriple: str | None
    reach: Literal["sharp", "callgraph"]
    cost: str | os.PathLike[str]
    group_size: int | Sequence[int] | None
    dynamic_lds: int | None
    arg: Mapping[str, object] | Mapping[int, object]
    launch: str | os.PathLike[str] | None
    promise_launch: bool


class RuleOptions(ModuleOptions, total=False):
    """What the functions that apply rules take."""

    rules: RuleSet | Sequence[RuleSet]
    with_: RuleSet | Sequence[RuleSet]
    param: Mapping[str, object]
    effort: int
    forbid: str | Sequence[str]
    force: str | Sequence[str]
    check_backend: bool
    measure_runs: bool


def flags(options: Mapping[str, object], folder: Path) -> Iterator[str]:
    """The words of a command line. Rule sets that are text are written to `folder`."""
    for key, value in options.items():
        flag = "--" + key.rstrip("_").replace("_", "-")
        if value is True:
            yield flag
        elif isinstance(value, Mapping):
            yield from (f"{flag}={name}={_spelled(item, folder)}" for name, item in value.items())
        elif isinstance(value, (list, tuple)) and key != "group_size":
            yield from (f"{flag}={_spelled(item, folder)}" for item in value)
        elif value is not None and value is not False:
            yield f"{flag}={_spelled(value, folder)}"


def _spelled(value: object, folder: Path) -> str:
    if isinstance(value, RuleText):
        # Each has a folder of its own, as the file's name is the set's.
        path = folder / str(len(os.listdir(folder))) / Path(value.name).name
        path.parent.mkdir()
        path.write_text(value.text, encoding="utf-8")
        return str(path)
    if isinstance(value, os.PathLike):
        # A bare name could be a shipped set's.
        return os.path.join(os.curdir, value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return ",".join(f"{key}:{_spelled(item, folder)}" for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return ",".join(_spelled(item, folder) for item in value)
    return str(value)
