"""What `optimize` does to real kernels, and what simplification saves of a swizzle's instructions."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import measure
from measure import CPU, LDS_OPT

ONE_SWIZZLE = Path(__file__).resolve().parent / "one-swizzle.ldsr"


@dataclass
class Counts:
    """One kernel's figures in `lds-opt profile`."""

    cycles: int
    # Without those of atomics on one address, which no layout removes.
    conflicts: int
    barriers: int
    operations: int
    lds_bytes: int
    waves: int
    spills: int

    @property
    def work(self) -> int:
        return self.operations + self.cycles


def counts(module: Path, *options: str) -> Counts:
    """Those of the module's one kernel after a rewrite, at its launch in the manifest beside it."""
    launch = ["--launch", module.parent / "MANIFEST.tsv", "--mcpu", CPU]
    result = measure.run(LDS_OPT, "profile", module, *launch, "--format", "json", *options)
    kernel: dict[str, Any] = json.loads(result.stdout)["kernels"][0]
    backend = kernel["backend"]
    return Counts(
        kernel["lds_cycles"],
        kernel["bank_conflicts"] - kernel["address_conflicts"],
        kernel["barriers"],
        kernel["operations"],
        backend["lds_bytes"],
        backend["occupancy"],
        backend["vgpr_spills"] + backend["sgpr_spills"],
    )


def optimized(kernels: list[Path], *options: str) -> list[tuple[Counts, Counts]]:
    """Each kernel before and after."""
    return measure.in_parallel(lambda path: (counts(path, *options), counts(path, *options, "--with", "optimize")), kernels)


def compare_optimize(kernels: list[Path]) -> None:
    figures: dict[str, Callable[[Counts], int]] = {
        "bank conflicts": lambda it: it.conflicts,
        "LDS cycles": lambda it: it.cycles,
        "barriers": lambda it: it.barriers,
        "LDS bytes": lambda it: it.lds_bytes,
        "operations and LDS cycles": lambda it: it.work,
    }
    for title, options in {"with the launch as a hint": [], "with the launch promised": ["--promise-launch"]}.items():
        pairs = optimized(kernels, *options)
        rows: list[list[object]] = [["", "default", "optimize", "kernels better", "kernels worse"]]
        for name, figure in figures.items():
            changes = [figure(after) - figure(before) for before, after in pairs]
            sums = [sum(map(figure, side)) for side in zip(*pairs, strict=True)]
            rows.append([name, *sums, sum(change < 0 for change in changes), sum(change > 0 for change in changes)])
        measure.print_table(f"optimize, {title}", rows)
        print(f"The most that a kernel's work grows: {max(after.work / before.work for before, after in pairs) - 1:.1%}")


def compare_simplification(kernels: list[Path]) -> None:
    def instructions(*options: str) -> tuple[int, int]:
        def of(path: Path) -> tuple[int, int]:
            code = measure.compile_ir(measure.ours(path, *options) or "")
            return counts(path, *options).operations, code.instructions if code else 0

        executed, emitted = zip(*measure.in_parallel(of, kernels), strict=True)
        return sum(executed), sum(emitted)

    swizzle = ["--with", str(ONE_SWIZZLE), "--force", "one-swizzle"]
    plain = instructions()
    rows: list[list[object]] = [["a swizzle on every variable adds", "operations executed", "instructions from llc"]]
    for name, effort in {"as written": ["--effort", "0"], "simplified": []}.items():
        rows.append([name, *(after - before for after, before in zip(instructions(*swizzle, *effort), plain, strict=True))])
    measure.print_table("Simplification", rows)
