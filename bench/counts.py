"""Times `lds-opt profile` and `races` on real kernels, and shows that their memory does not grow with the steps."""

import statistics
from dataclasses import astuple
from pathlib import Path

import measure
import speed
from measure import LDS_OPT

ENDLESS = Path(__file__).resolve().parent / "endless.ll"
# `races` ends with 1 if it finds something.
EXIT_CODES = {"profile": (0,), "races": (0, 1)}


def usages(command: str, kernels: list[Path], manifest: Path) -> list[tuple[str, speed.Usage]]:
    def best(*arguments: object) -> speed.Usage:
        return speed.best(3, [LDS_OPT, command, *arguments], codes=EXIT_CODES[command])[0]

    rows = []
    if runs := {path.stem: best(path, "--launch", manifest, "--strict") for path in kernels}:
        slowest = max(runs, key=lambda name: runs[name].cpu_seconds)
        median = speed.Usage(*map(statistics.median, zip(*map(astuple, runs.values()), strict=True)))
        rows += [(f"the median of {len(runs)} real kernels", median), (f"the slowest, {slowest}", runs[slowest])]
    return rows + [(f"an endless kernel, {steps:,} steps", best(ENDLESS, "--steps", steps)) for steps in (40_000, 4_000_000)]


def compare(kernels: list[Path], manifest: Path) -> None:
    rows = [
        [command, work, f"{usage.cpu_seconds:.2f} s", f"{usage.megabytes:.0f} MiB"]
        for command in EXIT_CODES
        for work, usage in usages(command, kernels, manifest)
    ]
    measure.print_table("profile and races", [["command", "work", "CPU time", "memory"], *rows])
