"""Holds the product to the header lines of the modules in ../shared/faults, which its README explains."""

import csv
import functools
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import measure
from measure import LDS_OPT

SHARED = measure.ROOT.parent / "shared"
MANIFEST = SHARED / "kernels/MANIFEST.tsv"


@functools.cache
def manifest_rows() -> dict[Path, dict[str, str]]:
    """The launch of each real kernel."""
    with MANIFEST.open(newline="") as file:
        return {MANIFEST.parent / row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def races(ir: str, *options: object) -> list[dict[str, Any]]:
    kernels: list[dict[str, Any]] = json.loads(
        measure.run(LDS_OPT, "races", "-", "--format", "json", *options, stdin=ir).stdout
    )["kernels"]
    return kernels


def header(module: Path, key: str) -> str:
    return " ".join(re.findall(rf"^; {key}:(.*)", module.read_text(), re.MULTILINE)).strip()


def verify(before: Path, after: str, *options: str) -> list[dict[str, Any]]:
    """What `verify` says of each kernel."""
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
        file.write(after)
        file.flush()
        arguments = [before, file.name, "--mcpu", measure.CPU, "--format", "json", *options]
        kernels: list[dict[str, Any]] = json.loads(measure.run(LDS_OPT, "verify", *arguments).stdout)["kernels"]
    return kernels


def assembly(ir: str) -> str:
    return measure.run("llc-22", "-O2", stdin=ir).stdout


def holds(case: Path, ir: str, check: str, argument: str) -> bool:
    match check:
        case "behaviour":
            kernels = verify(case, ir, "--group-size", header(case, "GROUP"))
            return bool(kernels) and all(kernel["verdict"] == "same" for kernel in kernels)
        case "aligned":
            variable, align = argument.split()
            addresses = re.findall(rf'!{{!"{re.escape(variable)}", i32 (\d+),', ir)
            return bool(addresses) and all(int(address) % int(align) == 0 for address in addresses)
        case "asm-keeps":
            ours, stock = (len(re.findall(argument, assembly(text))) for text in (ir, measure.stock(case) or ""))
            return ours == stock > 0
        case "ir-lacks":
            return not re.search(argument, ir)
        case "compiles-after":
            optimised = measure.run("opt-22", "-S", f"-passes={argument}", stdin=ir)
            return optimised.returncode == 0 and measure.compile_ir(optimised.stdout) is not None
        case "bytes":
            kernel, size = argument.split("=")
            return measure.static_bytes(ir)[kernel] == int(size)
    return False


def of_rewrite(case: Path) -> Iterator[str]:
    options = [str(case.parent / word) if word.endswith(".ldsr") else word for word in header(case, "RUN").split()]
    check, _, argument = header(case, "CHECK").partition(" ")
    result = measure.run(LDS_OPT, "rewrite", case, *options)
    if result.returncode != 0:
        brings_rules = any(option.endswith(".ldsr") for option in options)
        if not brings_rules or "help:" not in result.stderr:
            yield f"it is refused: {result.stderr}"
    elif not holds(case, result.stdout, check, argument):
        yield f"`{check} {argument}` does not hold"


def of_verify(before: Path) -> Iterator[str]:
    kernels = verify(before, Path(str(before).replace(".before.", ".after.")).read_text())
    verdicts = {kernel["verdict"] for kernel in kernels}
    names_fault = re.search("race|unwritten|uninitialised", json.dumps(kernels))
    expected = header(before, "EXPECT").split()[0]
    is_met = {
        "same": verdicts == {"same"},
        "differs": "differs" in verdicts,
        "not-same": bool(verdicts) and "same" not in verdicts,
        "input-fault": "differs" not in verdicts and bool(names_fault),
    }
    if not is_met[expected]:
        yield f"the verdict is {', '.join(sorted(verdicts))}, not {expected}"
