"""Holds `lds-opt races` to the IR in ../shared: what it must find, what it must not, and barriers deleted one by one.

Arguments name the checks to run, if not all.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import faults
import measure
from faults import SHARED, races
from measure import LDS_OPT

BARRIER = re.compile(r"  fence .* release.*\n.*call void @llvm\.amdgcn\.s\.barrier\(\).*\n  fence .* acquire.*\n")
LEAST_SHARE_FOUND = 0.95
# It finds races its own way; `make test` builds it.
ORACLE = Path(LDS_OPT).parent / "examples/clashing_pairs"
# The kinds of the true findings, each read against the IR. docs/benchmarks.md says what they are.
KNOWN = {"mmcv_furthest_point": ["race"], "viennacl_fft_radix2": ["race"]}
SAME_VALUE_WRITERS = {"opencv_median3", "opencv_median5"}


def text_of(module: Path) -> str:
    return measure.output("opt-22", "-S", "-passes=verify", module) or ""


@dataclass
class Kernel:
    """A row of the manifest."""

    module: Path
    symbol: str
    group_size: str
    dynamic_lds: str
    data: str
    arguments: list[str]

    def check(self, ir: str, *options: str) -> dict[str, Any]:
        sizes = ["--group-size", self.group_size, "--dynamic-lds", self.dynamic_lds]
        arguments = [f"--arg={argument}" for argument in self.arguments]
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            json.dump({"version": 1, "kernels": [{"name": self.symbol, "data": self.data}]}, file)
            file.flush()
            [kernel] = races(ir, "--kernel", self.symbol, "--launch", file.name, *sizes, *arguments, *options)
        return kernel

    def clashing_pairs(self, ir: str) -> int:
        launch = [self.group_size, self.dynamic_lds, self.data, *self.arguments]
        return int(measure.run(ORACLE, self.symbol, *launch, stdin=ir).stdout)


def real_kernels() -> list[Kernel]:
    def kernel(module: Path, row: dict[str, str]) -> Kernel:
        launch = (row["group_size"], row["dynamic_lds"], row["data"], row["args"].split())
        return Kernel(module, row["kernel"], *launch)

    return [kernel(*item) for item in faults.manifest_rows().items()]


def wishes() -> Iterator[str]:
    cases = sorted((SHARED / "wishes").glob("*.ll"))
    for case in cases:
        want = tuple(faults.header(case, "WANT").split())
        wanted = {want} if want[0] in ("race", "uninitialised") else set()
        kernels = races(case.read_text(), "--group-size", faults.header(case, "GROUP"))
        found = {(finding["kind"], finding["variable"]) for kernel in kernels for finding in kernel["findings"]}
        if found != wanted:
            yield f"{case.name} has {found}, not {wanted}"
    if not cases:
        yield "there are no cases"


def kernels() -> Iterator[str]:
    """Each has its true findings and no others, however it is lowered."""

    def wrong(kernel: Kernel) -> list[str]:
        forms = {
            "as it is": text_of(kernel.module),
            "rewritten": measure.ours(kernel.module),
            "with overlay": measure.ours(kernel.module, "--with", "overlay"),
            "lowered by LLVM": measure.stock(kernel.module),
        }
        results = {form: kernel.check(ir) for ir, form in {ir or "": form for form, ir in forms.items()}.items()}
        kinds = {form: [finding["kind"] for finding in result["findings"]] for form, result in results.items()}
        return [
            f"{kernel.module.name}, {form}, has {kinds[form]}: {result['reason'] or result['status']}"
            for form, result in results.items()
            if result["reason"] or kinds[form] != KNOWN.get(kernel.module.stem, [])
        ]

    for lines in measure.in_parallel(wrong, real_kernels()):
        yield from lines
    for kernel in real_kernels():
        if kernel.module.stem in SAME_VALUE_WRITERS:
            findings = kernel.check(text_of(kernel.module), "--same-value")["findings"]
            if [finding["cause"] for finding in findings] != ["write-write"]:
                yield f"{kernel.module.name} lacks its race between writes of one value"


def racing_pairs(result: dict[str, Any]) -> int:
    return sum(finding["instances"] for finding in result["findings"] if finding["kind"] == "race")


def deletions() -> Iterator[str]:
    """A deletion must give a new race if it makes more pairs of instructions clash, and only then."""

    def outcomes(kernel: Kernel) -> list[tuple[str, bool, bool]]:
        ir = text_of(kernel.module)
        clashes, pairs = kernel.clashing_pairs(ir), racing_pairs(kernel.check(ir))
        broken = (ir[: barrier.start()] + ir[barrier.end() :] for barrier in BARRIER.finditer(ir))
        return [
            (
                f"{kernel.module.name} without barrier {number}",
                kernel.clashing_pairs(text) > clashes,
                racing_pairs(kernel.check(text)) > pairs,
            )
            for number, text in enumerate(broken, 1)
        ]

    results = [outcome for outcomes in measure.in_parallel(outcomes, real_kernels()) for outcome in outcomes]
    yield from (f"{name} is reported, but has no race" for name, is_racy, is_found in results if is_found and not is_racy)
    missed = [name for name, is_racy, is_found in results if is_racy and not is_found]
    racy = sum(is_racy for _, is_racy, _ in results)
    print(f"of {len(results)} deletions {racy} cause a race, and races misses {len(missed)}", *missed, sep="\n  ")
    if not racy or racy - len(missed) < LEAST_SHARE_FOUND * racy:
        yield "too few deletions are reported"


CHECKS = {"wishes": wishes, "kernels": kernels, "deletions": deletions}
failures = [f"FAIL {name}: {failure}" for name in sys.argv[1:] or CHECKS for failure in CHECKS[name]()]
print(*failures, f"races: {len(failures)} failed", sep="\n")
sys.exit(bool(failures))
