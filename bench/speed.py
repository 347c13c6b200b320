"""Times lds-opt beside `opt-22`, bitcode in and out."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import measure
from measure import LDS_OPT, STOCK


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def once(command: Sequence[object], codes: Sequence[int] = (0,)) -> Usage:
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, resources = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in codes:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Usage(time.perf_counter() - start, resources.ru_utime + resources.ru_stime, resources.ru_maxrss / 1024)


def best(runs: int, *commands: Sequence[object], codes: Sequence[int] = (0,)) -> list[Usage]:
    """The fastest run of each command. They take turns, so that a busy moment hits all alike."""
    rounds = [[once(command, codes) for command in commands] for _ in range(runs)]
    return [min(usages, key=lambda usage: usage.seconds) for usages in zip(*rounds, strict=True)]


def side_by_side(module: Path, scratch: Path, runs: int) -> list[Usage]:
    """lds-opt, LLVM's lowering, and the floor: reading and writing with no change."""
    out = scratch / "out.bc"
    rewrite = [LDS_OPT, "rewrite", module, "-o", out, "--mcpu", measure.CPU]
    return best(runs, rewrite, ["opt-22", STOCK, module, "-o", out], ["opt-22", "-passes=verify", module, "-o", out])


def row(work: str, ours: float, stock: float, floor: float | None, unit: str) -> list[str]:
    against_floor = ["-", "-"] if floor is None else [f"{floor:,.2f} {unit}", f"{ours / floor:.2f}"]
    return [work, f"{ours:,.2f} {unit}", f"{stock:,.2f} {unit}", f"{ours / stock:.2f}", *against_floor]


def each_module(title: str, modules: list[Path], scratch: Path) -> list[list[str]]:
    times = {module.name: [usage.seconds for usage in side_by_side(module, scratch, 7)] for module in modules}
    ours, stock, floor = (sum(column) for column in zip(*times.values(), strict=True))
    worst, (worst_ours, worst_stock, worst_floor) = max(times.items(), key=lambda item: item[1][0] / item[1][1])
    return [
        row(f"{title}, one by one", ours, stock, floor, "s"),
        row(f"the worst of them, {worst}", worst_ours * 1000, worst_stock * 1000, worst_floor * 1000, "ms"),
    ]


def many_modules(folder: Path, scratch: Path) -> list[str]:
    out, names = scratch / "many", scratch / "names"
    names.write_text("".join(f"{path.name}\n" for path in sorted(folder.iterdir())))
    xargs = ["xargs", "-a", names, f"-P{os.cpu_count()}", "-I{}", "opt-22", STOCK, folder / "{}", "-o", out / "{}"]

    def afresh(command: Sequence[object]) -> float:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        return once(command).seconds

    rounds = [(afresh([LDS_OPT, "batch", folder, "-o", out]), afresh(xargs)) for _ in range(3)]
    ours, stock = map(min, zip(*rounds, strict=True))
    return row(f"{len(list(folder.iterdir())):,} generated modules on {os.cpu_count()} cores", ours, stock, None, "s")


def scaling(modules: dict[int, Path], scratch: Path) -> list[list[str]]:
    rows = []
    usages = {kernels: side_by_side(module, scratch, 3) for kernels, module in modules.items()}
    for kernels, (ours, stock, floor) in usages.items():
        rows.append(row(f"{kernels:,} kernels, time", ours.seconds, stock.seconds, floor.seconds, "s"))
        rows.append(row(f"{kernels:,} kernels, memory", ours.megabytes, stock.megabytes, floor.megabytes, "MiB"))
    pairs = list(zip(usages[min(usages)], usages[max(usages)], strict=True))
    for what, growth in [
        ("time", [large.seconds / small.seconds for small, large in pairs]),
        ("memory", [large.megabytes / small.megabytes for small, large in pairs]),
    ]:
        rows.append(
            [f"growth of {what} between those", f"{growth[0]:.1f}x", f"{growth[1]:.1f}x", "-", f"{growth[2]:.1f}x", "-"]
        )
    return rows


def compare(corpora: dict[str, list[Path]], many: Path, large: dict[int, Path], scratch: Path) -> None:
    rows = [line for title, modules in corpora.items() for line in each_module(title, modules, scratch)]
    rows += [many_modules(many, scratch), *scaling(large, scratch)]
    measure.print_table(
        "Time and memory", [["work", "lds-opt", "LLVM's pass", "ratio", "floor", "ratio to floor"], *rows]
    )
