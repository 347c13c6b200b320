"""Runs the tools, and reads figures out of what they print."""

import csv
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
LDS_OPT = os.environ.get("LDS_OPT", str(ROOT / "target/release/lds-opt"))
STOCK = "-passes=amdgpu-lower-module-lds"
# For modules whose kernels name no processor.
CPU = "gfx942"

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Compiled:
    """What `llc` made of a module. The dictionaries are by kernel."""

    lds: dict[str, int]
    occupancy: dict[str, int]
    scratch: dict[str, int]
    instructions: int
    ds_instructions: int
    vector_registers: int
    scalar_registers: int
    warnings: set[str]


def run(*command: object, stdin: str | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], input=stdin, capture_output=True, text=True, check=False)


def output(*command: object) -> str | None:
    """The command's stdout, or None if it fails."""
    result = run(*command)
    return result.stdout if result.returncode == 0 else None


def ours(module: Path, *options: str) -> str | None:
    return output(LDS_OPT, "rewrite", module, "--mcpu", CPU, *options)


def stock(module: Path, strategy: str = "hybrid") -> str | None:
    return output("opt-22", "-S", STOCK, f"-amdgpu-lower-module-lds-strategy={strategy}", module)


def cpu_of(ir: str) -> str:
    found = re.search(r'"target-cpu"="(gfx[^"]+)"', ir)
    return found[1] if found else CPU


def static_bytes(ir: str) -> dict[str, int]:
    """The `amdgpu-lds-size` of each kernel."""
    sizes = dict(re.findall(r'^attributes (#\d+) = .*"amdgpu-lds-size"="(\d+)', ir, re.MULTILINE))
    kernels = re.findall(r'^define .*amdgpu_kernel .*?@"?([^"(]+)"?\((.*)', ir, re.MULTILINE)
    return {name: sum(int(sizes.get(group, 0)) for group in re.findall(r"#\d+", rest)) for name, rest in kernels}


def lookups(ir: str) -> int:
    """The number of functions that read the kernel id."""
    return sum("call i32 @llvm.amdgcn.lds.kernel.id" in body for body in ir.split("\ndefine "))


def kernel_metadata(assembly: str) -> dict[str, dict[str, int]]:
    """The numbers that the code object states for each kernel, with its callees counted in."""
    entries = re.split(r"\n  - (?=\.)", assembly.partition("amdhsa.kernels:")[2])
    named = ((re.search(r"\.symbol: +['\"]?(.+?)\.kd['\"]?$", entry, re.MULTILINE), entry) for entry in entries)
    return {
        name[1]: {key: int(value) for key, value in re.findall(r"^ {0,4}\.(\w+): +(\d+)$", entry, re.MULTILINE)}
        for name, entry in named
        if name
    }


def waves(kernel: str, vector_registers: int) -> int:
    """The occupancy that llc prints. Where callees come later it prints a formula, which is worked out here."""
    printed = re.findall(r"; Occupancy: (.*)", kernel)[0]
    if printed.isdigit():
        return int(printed)
    most, granule, pool, _, by_lds = map(int, re.findall(r"\d+", printed)[:5])
    return min(most, by_lds, max(1, pool // (-(-max(vector_registers, 1) // granule) * granule)))


def worse_kernels(code: Compiled, baseline: Compiled) -> list[str]:
    """Those with fewer waves or more scratch memory."""
    return [
        name
        for name, waves in baseline.occupancy.items()
        if code.occupancy[name] < waves or code.scratch[name] > baseline.scratch[name]
    ]


def compile_ir(ir: str, level: str = "-O2") -> Compiled | None:
    result = run("llc-22", level, f"-mcpu={cpu_of(ir)}", stdin=ir)
    if result.returncode != 0:
        return None
    text = result.stdout
    kernels = {part.split("\n", 1)[0].strip('"'): part for part in text.split("\t.amdhsa_kernel ")[1:]}
    described = kernel_metadata(text)

    def total(key: str) -> int:
        return sum(map(int, re.findall(rf"\.{key}_count: +(\d+)", text)))

    opcodes = re.findall(r"^\t([a-z]\w+)", text, re.MULTILINE)
    return Compiled(
        lds={name: described[name]["group_segment_fixed_size"] for name in kernels},
        occupancy={name: waves(part, described[name]["vgpr_count"]) for name, part in kernels.items()},
        scratch={name: described[name]["private_segment_fixed_size"] for name in kernels},
        instructions=len(opcodes),
        ds_instructions=sum(opcode.startswith("ds_") for opcode in opcodes),
        vector_registers=total("vgpr"),
        scalar_registers=total("sgpr"),
        warnings={line for line in result.stderr.splitlines() if "warning" in line},
    )


def allocated(ir: str, sizes: dict[str, int]) -> dict[str, int]:
    """Sizes rounded up to the granule of the module's processor."""
    families = (ROOT / "rules/targets.yaml").read_text().split("- cpus:")
    family = next(family for family in families if re.search(rf"\b{cpu_of(ir)}[,\]]", family))
    granule = int(re.findall(r"granule: (\d+)", family)[0])
    return {kernel: -(-size // granule) * granule for kernel, size in sizes.items()}


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def print_table(title: str, rows: Sequence[Sequence[object]]) -> None:
    """Prints Markdown. The first row is the heading."""
    print(f"\n### {title}\n")
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row) + " |", flush=True)


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
