"""Times `lds-opt profile` and `races` on real kernels, and shows that their memory does not grow with the steps."""

import statistics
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
        slowest = max(runs, key=lambda name: runs[name].seconds)
        median = speed.Usage(
            statistics.median(usage.seconds for usage in runs.values()),
            statistics.median(usage.megabytes for usage in runs.values()),
        )
        rows += [(f"the median of {len(runs)} real kernels", median), (f"the slowest, {slowest}", runs[slowest])]
    return rows + [(f"an endless kernel, {steps:,} steps", best(ENDLESS, "--steps", steps)) for steps in (40_000, 4_000_000)]


def compare(kernels: list[Path], manifest: Path) -> None:
    for command in EXIT_CODES:
        rows = usages(command, kernels, manifest)
        lines = [[work, f"{usage.seconds:.2f} s", f"{usage.megabytes:.0f} MiB"] for work, usage in rows]
        measure.print_table(command, [["work", "time", "memory"], *lines])
