"""Rewrites, explains, profiles and checks the LDS (shared memory) of AMDGPU LLVM IR.

Each function is the command of the same name, with its options as keyword arguments. Errors are `Error`s.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, cast, overload

from ._run import results as _results
from .errors import Diagnostic, Error, InputError, InternalError, LdsWarning, RefusedError
from .options import Module, ModuleOptions, RuleOptions, RuleText
from .results import Explanation, Profile, Races, Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Diagnostic",
    "Error",
    "InputError",
    "InternalError",
    "LdsWarning",
    "RefusedError",
    "RuleText",
    "explain",
    "profile",
    "races",
    "report",
    "rewrite",
]


class RewriteOptions(RuleOptions, total=False):
    emit_for: int | str | None
    verify: bool
    strict: bool
    deny: Literal["over-budget"]


@overload
def rewrite(module: str, **options: Unpack[RewriteOptions]) -> str: ...
@overload
def rewrite(module: bytes | os.PathLike[str], **options: Unpack[RewriteOptions]) -> bytes: ...
def rewrite(module: Module, **options: Unpack[RewriteOptions]) -> str | bytes:
    """The module with its LDS placed and the other rules applied: text for text, and else the bytes of a file.

    Bitcode gives bitcode, unless `emit_for` names an older LLVM.
    """
    output: bytes = _results("rewrite", [module], options)["module"]
    return output.decode() if isinstance(module, str) else output


def explain(
    module: Module,
    *,
    rule: str | None = None,
    kernel: str | None = None,
    var: str | None = None,
    outcome: str | None = None,
    **options: Unpack[RuleOptions],
) -> Explanation:
    """Why each rule did or did not apply; `result["decisions"]` has a record for each site."""
    filters = {"rule": rule, "kernel": kernel, "var": var, "outcome": outcome}
    return cast(Explanation, _results("explain", [module], {**filters, **options}))


def report(module: Module, *, kernel: str | None = None, **options: Unpack[RuleOptions]) -> Report:
    """Where every byte went; `result["kernels"]` has a record for each kernel."""
    return cast(Report, _results("report", [module], {"kernel": kernel, **options}))


def profile(
    module: Module,
    after: Module | None = None,
    *,
    kernel: str | None = None,
    retarget: str | None = None,
    seed: int | None = None,
    steps: int | None = None,
    **options: Unpack[RuleOptions],
) -> Profile:
    """Each kernel's LDS cycles, bank conflicts, barriers and traffic. With `after` or `with_`, also those `before`."""
    own = {"kernel": kernel, "retarget": retarget, "seed": seed, "steps": steps}
    return cast(Profile, _results("profile", [module] if after is None else [module, after], {**own, **options}))


def races(
    module: Module,
    *,
    kernel: str | None = None,
    ignore: str | Sequence[str] = (),
    lanes: bool = False,
    same_value: bool = False,
    unused_reads: bool = False,
    seed: int | None = None,
    steps: int | None = None,
    **options: Unpack[ModuleOptions],
) -> Races:
    """Each kernel's races, unwritten reads, stray accesses and divergent barriers. A finding raises nothing."""
    wanted = {"ignore": ignore, "lanes": lanes, "same_value": same_value, "unused_reads": unused_reads}
    return cast(Races, _results("races", [module], {"kernel": kernel, "seed": seed, "steps": steps, **wanted, **options}))
