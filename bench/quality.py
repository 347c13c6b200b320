"""Compares what lds-opt and LLVM's pass make of the same modules, as `llc-22 -O2` shows it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import measure

LOWERINGS: dict[str, Callable[[Path], str | None]] = {
    "LLVM hybrid (its default)": measure.stock,
    "LLVM table": partial(measure.stock, strategy="table"),
    "LLVM module": partial(measure.stock, strategy="module"),
    "LLVM kernel": partial(measure.stock, strategy="kernel"),
    "lds-opt": measure.ours,
    "lds-opt --cost speed": lambda module: measure.ours(module, "--cost", "speed"),
    "lds-opt --with overlay": lambda module: measure.ours(module, "--with", "overlay"),
}
BASELINE = next(iter(LOWERINGS))
COLUMNS = ["bytes", "allocated", "waves", "lookups", "instructions", "ds_*", "VGPRs", "SGPRs"]


@dataclass
class Lowered:
    figures: list[int]
    allocated: dict[str, int]
    occupancy: dict[str, int]
    scratch: dict[str, int]


def lower(module: Path) -> dict[str, Lowered]:
    """The result of each lowering that `llc` accepts."""
    results = {}
    compiled: dict[str, measure.Compiled | None] = {}
    for name, lowering in LOWERINGS.items():
        ir = lowering(module)
        if ir is None:
            continue
        # Lowerings often agree, and llc takes most of the time.
        code = compiled[ir] = compiled[ir] if ir in compiled else measure.compile_ir(ir)
        if code is not None:
            sizes = measure.static_bytes(ir)
            allocated = measure.allocated(ir, sizes)
            memory = [sum(sizes.values()), sum(allocated.values()), sum(code.occupancy.values()), measure.lookups(ir)]
            counts = [code.instructions, code.ds_instructions, code.vector_registers, code.scalar_registers]
            results[name] = Lowered(memory + counts, allocated, code.occupancy, code.scratch)
    return results


def summary(name: str, results: list[dict[str, Lowered]]) -> list[object]:
    """Totals are over the modules that the baseline compiles, and only shown if this lowering compiles them all."""
    pairs = [(result[BASELINE], result.get(name)) for result in results if BASELINE in result]
    both = [(base, own) for base, own in pairs if own]
    row: list[object] = [name, sum(name in result for result in results)]
    if len(both) < len(pairs):
        return row + ["-"] * (len(COLUMNS) + 3)
    bytes_gained = [size - own.allocated[kernel] for base, own in both for kernel, size in base.allocated.items()]
    waves_gained = [own.occupancy[kernel] - waves for base, own in both for kernel, waves in base.occupancy.items()]
    scratch_saved = [size - own.scratch[kernel] for base, own in both for kernel, size in base.scratch.items()]
    changes = [
        f"{sum(gain > 0 for gain in gains)} / {sum(gain < 0 for gain in gains)}"
        for gains in (bytes_gained, waves_gained, scratch_saved)
    ]
    return row + [sum(column) for column in zip(*(own.figures for _, own in both), strict=True)] + list(changes)


def compare(title: str, modules: list[Path], details: Path) -> None:
    results = measure.in_parallel(lower, modules)
    changes = ["kernels with less / more allocated", "with more / fewer waves", "with less / more scratch"]
    heading = ["lowering", "compiles", *COLUMNS, *changes]
    measure.print_table(f"{title}: {len(modules)} modules", [heading, *(summary(name, results) for name in LOWERINGS)])

    named = list(zip((module.name for module in modules), results, strict=True))
    rows = [[module, name, *lowered.figures] for module, result in named for name, lowered in result.items()]
    measure.write_csv(details, [["module", "lowering", *COLUMNS], *rows])
    print(f"\nModules in which lds-opt is worse than LLVM's default (all figures are in {details.name}):")
    for index, column in enumerate(COLUMNS):
        sign = -1 if column == "waves" else 1
        both = [(module, result) for module, result in named if BASELINE in result and "lds-opt" in result]
        losses = [
            (sign * (result["lds-opt"].figures[index] - result[BASELINE].figures[index]), module)
            for module, result in both
        ]
        losses = sorted((loss for loss in losses if loss[0] > 0), reverse=True)
        print(f"- {column}: {len(losses)}" + (f", at worst by {losses[0][0]:,} ({losses[0][1]})" if losses else ""))
