"""Holds `optimize` to its gains on the real kernels, to doing no harm there, and to the wishes of kernel authors."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import faults
import gains
import measure
from faults import MANIFEST, SHARED
from measure import CPU, LDS_OPT

MOST_GROWTH = 0.02
LEAST_CONFLICTS_GONE = 7000
LEAST_BARRIERS_GONE = 100
ROWS = faults.manifest_rows()


def figures(*options: str) -> Iterator[str]:
    pairs = gains.optimized(list(ROWS), *options)
    for path, (before, after) in zip(ROWS, pairs, strict=True):
        if after.work > before.work * (1 + MOST_GROWTH) or after.waves < before.waves or after.spills > before.spills:
            yield f"{path.name} with {options} goes from {before} to {after}"
    conflicts = sum(before.conflicts - after.conflicts for before, after in pairs)
    barriers = sum(before.barriers - after.barriers for before, after in pairs)
    print(f"optimize {' '.join(options)}: {conflicts} conflicts and {barriers} barriers fewer")
    if conflicts < LEAST_CONFLICTS_GONE or (options and barriers < LEAST_BARRIERS_GONE):
        yield f"with {options}, it gains too little"


def findings(ir: str, launch: list[str]) -> set[str]:
    return {finding["kind"] for kernel in faults.races(ir, "--mcpu", CPU, *launch) for finding in kernel["findings"]}


def behaviour(path: Path) -> list[str]:
    """A hint must not matter: the kernel is also run on half the group, and on arguments of `verify`'s choice."""
    row, plain, wrong = ROWS[path], measure.ours(path) or "", []
    x, *rest = row["group_size"].split(",")
    sizes = ["--dynamic-lds", row["dynamic_lds"], "--group-size"]
    given = [*sizes, row["group_size"], *(f"--arg={argument}" for argument in row["args"].split())]
    halved = [*sizes, ",".join([str(max(int(x) // 2, 1)), *rest])]
    for options, launches in [([], [given, halved, []]), (["--promise-launch"], [given])]:
        ir = measure.ours(path, "--with", "optimize", "--launch", str(MANIFEST), *options)
        if ir is None:
            wrong.append(f"{path.name} is refused with {options}")
            continue
        for launch in launches if ir != plain else []:
            is_forbidden = launch is halved and "!reqd_work_group_size" in plain
            for kernel in [] if is_forbidden else faults.verify(path, ir, "--kernel", row["kernel"], *launch):
                if kernel["verdict"] != "same" and (launch is given or kernel["verdict"] != "not-checked"):
                    wrong.append(f"{path.name} with {options} is {kernel['verdict']} at {launch}")
            if launch and not is_forbidden and (new := findings(ir, launch) - findings(plain, launch)):
                wrong.append(f"{path.name} with {options} has a new {new} at {launch}")
    return wrong


def is_located(ir: str, variable: str) -> bool:
    """Whether the variable's DWARF gives the address that it has in its frame."""
    with tempfile.NamedTemporaryFile() as code:
        measure.run("llc-22", "-filetype=obj", "-o", code.name, stdin=ir)
        entry = measure.run("llvm-dwarfdump-22", "--name", variable, code.name).stdout
    address = re.search(rf'!{{!"{variable}", i32 (\d+),', ir)
    location = re.search(r"DW_OP_addrx 0x\w+(?:, DW_OP_plus_uconst (\w+))?", entry)
    return bool(address and location and int(location[1] or "0", 16) == int(address[1]))


def readme() -> Iterator[str]:
    """The README opens with a command on a real kernel, and with some lines of what that prints."""
    session = (measure.ROOT / "README.md").read_text().split("```console\n$ ")[1].split("```")[0]
    command, *shown = session.splitlines()
    words = [SHARED / "kernels" / word if word.endswith(".bc") else word for word in command.split()[1:]]
    printed = measure.run(LDS_OPT, *words, "--launch", MANIFEST).stdout
    yield from (f"the README shows `{line}`, which is not printed" for line in shown if line.strip(". ") not in printed)


def wishes() -> Iterator[str]:
    for path in sorted((SHARED / "wishes").glob("*.ll")):
        want, options = faults.header(path, "WANT"), ["--with", "optimize", "--group-size", faults.header(path, "GROUP")]
        check, argument = want.split(maxsplit=1)
        if check in ("conflicts", "barriers"):
            [kernel] = json.loads(measure.run(LDS_OPT, "profile", path, *options, "--format", "json").stdout)["kernels"]
            is_met = kernel["bank_conflicts" if check == "conflicts" else check] <= int(argument)
        elif check == "bytes":
            name, size = argument.split("=")
            is_met = measure.static_bytes(measure.ours(path, *options) or "").get(name) == int(size)
        elif check == "asm-at-most":
            most, pattern = argument.split(maxsplit=1)
            assembly = faults.assembly(measure.ours(path, *options) or "")
            is_met = "s_endpgm" in assembly and len(re.findall(pattern, assembly)) <= int(most)
        elif check == "debug-location":
            is_met = is_located(measure.ours(path, *options) or "", argument)
        else:
            continue
        if not is_met:
            yield f"{path.name} does not get `{want}`"


misbehaving = [fault for found in measure.in_parallel(behaviour, ROWS) for fault in found]
failures = [*figures(), *figures("--promise-launch"), *misbehaving, *wishes(), *readme()]
print("".join(f"FAIL {failure}\n" for failure in failures) + f"gains: {len(failures)} failed")
sys.exit(bool(failures))
