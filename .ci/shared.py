"""Runs the product over the IR in ../shared, and holds it to LLVM's results and to the cases' EXPECT lines."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measure
from measure import CPU, LDS_OPT

SHARED = measure.ROOT.parent / "shared"
LOWERINGS = ["default", "table", "hybrid", "pointer"]
EXTRAS = ["buffer", "overlay", "promote-alloca", "bank-pad", "zero-fill", "drop-unread"]
LEAST_SHARE_VERIFIED = 0.8


def verdicts(module: Path, ir: str) -> dict[str, str]:
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as after:
        after.write(ir)
        after.flush()
        report = measure.run(LDS_OPT, "verify", module, after.name, "--mcpu", CPU, "--format", "json").stdout
    return {kernel["name"]: kernel["verdict"] for kernel in json.loads(report)["kernels"]}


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
    yield from (
        f"{kernel} is {verdict}" for kernel, verdict in verdicts(case, result.stdout).items() if verdict != "same"
    )


def faults(path: Path) -> list[str]:
    found = list(faults_of_case(path) if path.parent.name == "cases" else faults_of_module(path))
    print("".join(f"FAIL {path.name}: {fault}\n" for fault in found) or f"ok   {path.name}\n", end="", flush=True)
    return found


with_lds: list[str] = []
paths = [path for pattern in ("corpus/*.bc", "upstream/*.ll", "cases/*.ll") for path in SHARED.glob(pattern)]
failed = sum(map(bool, measure.in_parallel(faults, sorted(paths, key=lambda path: -path.stat().st_size))))
print(f"{with_lds.count('same')} of the corpus's {len(with_lds)} kernels with LDS verify as same")
failed += not with_lds or with_lds.count("same") < LEAST_SHARE_VERIFIED * len(with_lds)
print(f"shared: {max(len(paths) - failed, 0)} passed, {failed} failed")
sys.exit(failed > 0)
