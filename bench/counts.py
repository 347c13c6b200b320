"""Times `lds-opt profile` on real kernels, and shows that its memory does not grow with the steps."""

import statistics
from pathlib import Path

import measure
import speed
from measure import LDS_OPT

ENDLESS = measure.ROOT / "tests/profile/stops.ll"


def compare(kernels: list[Path], manifest: Path) -> None:
    rows = []
    if kernels:
        runs = {path.stem: speed.best(3, [LDS_OPT, "profile", path, "--launch", manifest, "--strict"])[0] for path in kernels}
        slowest = max(runs, key=lambda name: runs[name].seconds)
        median = speed.Usage(
            statistics.median(usage.seconds for usage in runs.values()),
            statistics.median(usage.megabytes for usage in runs.values()),
        )
        rows += [(f"the median of {len(runs)} real kernels", median), (f"the slowest, {slowest}", runs[slowest])]
    for steps in (40_000, 4_000_000):
        command = [LDS_OPT, "profile", ENDLESS, "--kernel", "endless", "--steps", steps]
        rows.append((f"an endless kernel, {steps:,} steps", speed.once(command)))
    lines = [[work, f"{usage.seconds:.2f} s", f"{usage.megabytes:.0f} MiB"] for work, usage in rows]
    measure.print_table("profile", [["work", "time", "memory"], *lines])
