"""What `optimize` does to real kernels, and what simplification saves of a swizzle's instructions."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import measure
import speed
from measure import CPU, LDS_OPT

CPUS = ["gfx942", "gfx950", "gfx1201"]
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


@cache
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


def retargeted(module: Path, cpu: str, scratch: Path) -> Path:
    """A copy for another processor, with the manifest beside it."""
    copy = scratch / cpu / module.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    (copy.parent / "MANIFEST.tsv").write_bytes((module.parent / "MANIFEST.tsv").read_bytes())
    ir = re.sub(r'"target-(cpu|features)"="[^"]*"', "", measure.output("llvm-dis-22", module, "-o", "-") or "")
    ir = re.sub(r"^(attributes #\d+ = \{)\s*\}", r"\1 nounwind }", ir, flags=re.MULTILINE)
    measure.run("opt-22", f"-mcpu={cpu}", "-passes=verify", "-o", copy, stdin=ir).check_returncode()
    return copy


def why_no_gain(module: Path, before: Counts) -> str:
    """What `explain` says of the layouts and the barriers, in a few words."""
    launch = ["--launch", module.parent / "MANIFEST.tsv", "--promise-launch", "--mcpu", CPU]
    result = measure.run(LDS_OPT, "explain", module, *launch, "--with", "optimize", "--format", "json")
    decisions = [it for it in json.loads(result.stdout)["decisions"] if it["rule"].startswith(("swizzle", "bank-pad"))]
    if before.conflicts == 0:
        layouts = "no conflicts"
    elif any(it["outcome"] in ("outbid", "over-budget") for it in decisions):
        layouts = "no layout saves more than it costs"
    elif any("conflicts(" not in it["message"] and it["outcome"] == "condition-failed" for it in decisions):
        layouts = "no layout is proven"
    else:
        layouts = "conflicts that depend on data, or are in private arrays"
    return layouts + ("; each barrier may order a hazard" if before.barriers else "")


def compare_each_kernel(kernels: list[Path], scratch: Path) -> None:
    def cell(before: Counts, after: Counts) -> str:
        changes = [
            f"{name} {old:,} → {new:,}"
            for name, old, new in [
                ("conflicts", before.conflicts, after.conflicts),
                ("barriers", before.barriers, after.barriers),
                ("bytes", before.lds_bytes, after.lds_bytes),
                ("waves", before.waves, after.waves),
                ("spills", before.spills, after.spills),
            ]
            if old != new
        ]
        return "; ".join([*changes, f"work {after.work / before.work - 1:+.1%}"]) if changes else "-"

    copies = {cpu: [path if cpu == CPU else retargeted(path, cpu, scratch) for path in kernels] for cpu in CPUS}
    pairs = {cpu: optimized(paths, "--promise-launch") for cpu, paths in copies.items()}
    rows = [[path.stem, *(cell(*pairs[cpu][index]) for cpu in CPUS)] for index, path in enumerate(kernels)]
    measure.print_table("Each kernel", [["kernel", *CPUS], *(row for row in rows if set(row[1:]) != {"-"})])
    unchanged: dict[str, list[str]] = {}
    for path, row, (before, _) in zip(kernels, rows, pairs[CPU], strict=True):
        if row[1] == "-":
            unchanged.setdefault(why_no_gain(path, before), []).append(path.stem)
    reasons = [[why, ", ".join(names)] for why, names in sorted(unchanged.items())]
    measure.print_table(f"Kernels that gain nothing on {CPU}", [["why", "kernels"], *reasons])


def compare_time(kernels: list[Path], scratch: Path) -> None:
    def seconds(path: Path) -> list[float]:
        options = ["--with", "optimize", "--launch", path.parent / "MANIFEST.tsv", "--promise-launch", "--mcpu", CPU]
        rewrite = [LDS_OPT, "rewrite", path, *options, "-o", scratch / "out.bc"]
        return [usage.seconds for usage in speed.best(3, rewrite, ["llc-22", "-O2", path, "-o", scratch / "out.s"])]

    times = {path.stem: seconds(path) for path in kernels}
    worst = max(times, key=lambda name: times[name][0] / times[name][1])
    work = {"all kernels": [sum(column) for column in zip(*times.values(), strict=True)], f"the worst, {worst}": times[worst]}
    rows = [[name, f"{ours:.2f} s", f"{llc:.2f} s", f"{ours / llc:.2f}"] for name, (ours, llc) in work.items()]
    measure.print_table("Time of optimize", [["work", "optimize", "llc -O2", "ratio"], *rows])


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
