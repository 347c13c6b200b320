"""Runs the product over the IR in ../shared, and holds it to LLVM's results and to the cases' header lines.

Arguments name the folders to run, if not all.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import faults as reproducers
import gencase
import measure
from faults import SHARED
from measure import CPU, LDS_OPT

LOWERINGS = ["default", "table", "hybrid", "pointer"]
EXTRAS = ["buffer", "overlay", "promote-alloca", "bank-pad", "zero-fill", "drop-unread"]
LEAST_SHARE_VERIFIED = 0.8
GENERATED = 200
# The scheduler turns some small changes into more registers, and as many others into fewer.
MOST_SHARE_WORSE = 0.01
# The kernels of cases/ that access no LDS on any launch, so that `verify` must leave them open.
IDLE = {"overallocation.ll": "EN(32|64)_compress_wrapper.*", "callbacks.ll": "seed"}


def verdicts(module: Path, ir: str) -> dict[str, str]:
    return {kernel["name"]: kernel["verdict"] for kernel in reproducers.verify(module, ir)}


def worse_than_llvm(module: Path, ir: str) -> tuple[list[str], int]:
    """The kernels that lose waves or gain scratch memory, and the number of all."""
    code, baseline = (measure.compile_ir(text) for text in (ir, measure.stock(module) or ""))
    if code is None or baseline is None:
        raise RuntimeError(f"llc cannot compile {module}")
    return measure.worse_kernels(code, baseline), len(baseline.occupancy)


def losses(module: Path, ir: str) -> Iterator[str]:
    if module.parent.name != "upstream":
        yield from (f"{kernel} has fewer waves or more scratch than with LLVM" for kernel in worse_than_llvm(module, ir)[0])


def faults_of_kernel(module: Path) -> Iterator[str]:
    row = reproducers.manifest_rows()[module]
    ir = measure.ours(module)
    if ir is None:
        yield "it is refused"
        return
    yield from losses(module, ir)
    launch = ["--kernel", row["kernel"], "--group-size", row["group_size"], "--dynamic-lds", row["dynamic_lds"]]
    [kernel] = reproducers.verify(module, ir, *launch, *(f"--arg={argument}" for argument in row["args"].split()))
    if kernel["verdict"] != "same" or kernel["lds_accesses"]["ran"] == 0:
        yield f"it is {kernel['verdict']}, with {kernel['lds_accesses']['ran']} LDS accesses run"


def generated_hold() -> bool:
    def compare(seed: int) -> tuple[list[str], int]:
        with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
            file.write(gencase.generate(seed)[0])
            file.flush()
            return worse_than_llvm(Path(file.name), measure.ours(Path(file.name)) or "refused")

    results = measure.in_parallel(compare, range(GENERATED))
    worse, total = sum(len(kernels) for kernels, _ in results), sum(count for _, count in results)
    print(f"{worse} of {total} generated kernels have fewer waves or more scratch than with LLVM")
    return total > 0 and worse <= MOST_SHARE_WORSE * total


def faults_of_module(module: Path) -> Iterator[str]:
    before = measure.output("opt-22", "-S", "-passes=verify", module) or ""
    baselines = {level: measure.compile_ir(before, level) for level in ("-O0", "-O2")}
    if baselines["-O2"] is None:
        return
    results = {rules: measure.ours(module, "--rules", rules) for rules in LOWERINGS}
    results["gallery"] = measure.ours(module, *(f"--with={extra}" for extra in EXTRAS))
    seen = set()
    for rules, ir in results.items():
        if ir is None:
            yield f"{rules} refuses it"
        if ir is None or ir in seen:
            continue
        seen.add(ir)
        for level, baseline in baselines.items():
            code = measure.compile_ir(ir, level)
            if baseline and (code is None or code.warnings - baseline.warnings):
                yield f"after {rules}, llc {level} fails or has a new warning"
        if measure.run(LDS_OPT, "rewrite", "-", "--mcpu", CPU, stdin=ir).stdout != ir:
            yield f"after {rules}, a second run changes it"
        checked = verdicts(module, ir)
        yield from (f"after {rules}, {kernel} differs" for kernel, verdict in checked.items() if verdict == "differs")
        if rules == "default":
            yield from losses(module, ir)
            ours = measure.allocated(ir, measure.static_bytes(ir))
            stock = measure.allocated(ir, measure.static_bytes(measure.stock(module) or ""))
            yield from (f"{kernel} is allocated more than with LLVM" for kernel in ours if ours[kernel] > stock[kernel])
            if module.parent.name == "corpus":
                with_lds.extend(checked[kernel] for kernel in ours if ours[kernel] > 0)


def faults_of_case(case: Path) -> Iterator[str]:
    result = measure.run(LDS_OPT, "rewrite", case, "--mcpu", CPU)
    words = " ".join(re.findall(r"^; EXPECT: (.*)", case.read_text(), re.MULTILINE)).split()
    if words[:1] in (["error"], ["warning"]):
        if result.returncode != (words[0] == "error") or words[1] not in result.stderr:
            yield f"no {words[0]} names {words[1]}"
        return
    code = measure.compile_ir(result.stdout) if result.returncode == 0 else None
    if code is None or code.warnings:
        yield "it does not lower and compile cleanly"
        return
    sizes = measure.static_bytes(result.stdout)
    limits = (word.split("=") for word in words)
    yield from (f"{kernel} has {sizes[kernel]} bytes" for kernel, most in limits if sizes[kernel] > int(most))
    for kernel, verdict in verdicts(case, result.stdout).items():
        if verdict != ("not-checked" if re.fullmatch(IDLE.get(case.name, ""), kernel) else "same"):
            yield f"{kernel} is {verdict}"


def faults(path: Path) -> list[str]:
    found = list(CHECKS[str(path.parent.relative_to(SHARED))][1](path))
    print("".join(f"FAIL {path.name}: {fault}\n" for fault in found) or f"ok   {path.name}\n", end="", flush=True)
    return found


CHECKS = {
    "corpus": ("*.bc", faults_of_module),
    "upstream": ("*.ll", faults_of_module),
    "cases": ("*.ll", faults_of_case),
    "kernels": ("*.bc", faults_of_kernel),
    "faults": ("*.ll", reproducers.of_rewrite),
    "faults/verify": ("*.before.ll", reproducers.of_verify),
}
with_lds: list[str] = []
folders = sys.argv[1:] or list(CHECKS)
paths = [path for folder in folders for path in (SHARED / folder).glob(CHECKS[folder][0])]
failed = sum(map(bool, measure.in_parallel(faults, sorted(paths, key=lambda path: -path.stat().st_size))))
if "corpus" in folders:
    print(f"{with_lds.count('same')} of the corpus's {len(with_lds)} kernels with LDS verify as same")
    failed += not with_lds or with_lds.count("same") < LEAST_SHARE_VERIFIED * len(with_lds)
    failed += not generated_hold()
print(f"shared: {max(len(paths) - failed, 0)} passed, {failed} failed")
sys.exit(failed > 0 or not paths)
