"""Usage: sweep.py CPU...

Compares the bytes and the occupancy in `report` with what llc makes of the rewritten module, at each side of
every step, for several group sizes, wave sizes, modes and requested numbers of waves.
"""

import itertools
import json
import re
import subprocess
import sys
from typing import Any

GROUPS = ["1,1024", "32,32", "64,64", "1,192", "128,320", "256,256"]
FEWEST_BY_REGISTERS = 5
WAVES = ["1", "2,4", "1,3", "4,4", "6", "3,30"]


def run(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def module(kernels: list[tuple[str, int]]) -> str:
    lines = ['target triple = "amdgcn-amd-amdhsa"']
    for index, (attributes, size) in enumerate(kernels):
        lines.append(f"@v{index} = internal addrspace(3) global [{size} x i8] poison, align 1")
        lines.append(f"define amdgpu_kernel void @k{index}() {attributes} {{")
        lines.append(f"  store volatile i8 1, ptr addrspace(3) @v{index}\n  ret void\n}}")
    return "\n".join(lines)


def report(text: str) -> list[dict[str, Any]]:
    kernels: list[dict[str, Any]] = json.loads(run(["lds-opt", "report", "-", "--format", "json"], text))["kernels"]
    return kernels


def cases(cpu: str, features: str) -> list[tuple[str, int]]:
    base = f'"target-cpu"="{cpu}" "target-features"="{features}" "amdgpu-flat-work-group-size"='
    launches = [f'{base}"{group}"' for group in GROUPS]
    launches += [
        f'{base}"{group}" "amdgpu-waves-per-eu"="{waves}"'
        for group, waves in zip(GROUPS * 2, WAVES + WAVES[::-1], strict=True)
    ]
    kernels = []
    for launch, kernel in zip(launches, report(module([(launch, 1) for launch in launches])), strict=True):
        sizes = {size for tier in kernel["tiers"] for size in (tier["bytes"], tier["bytes"] + 1)}
        sizes |= {kernel["limit"] // parts + extra for parts in (3, 7) for extra in (0, 1)}
        kernels += [(launch, size) for size in sorted(sizes) if size <= kernel["limit"]]
    return kernels


def agrees(launch: str, ours: dict[str, Any], size: int, waves: int) -> bool:
    # llc holds a kernel to its most waves by claiming registers, of which it can claim too few in wave32.
    most = re.search(r'waves-per-eu"="\d+,(\d+)', launch)
    if most and ours["llc_occupancy"] == int(most[1]) < waves <= FEWEST_BY_REGISTERS:
        waves = int(most[1])
    by_granule = ours["occupancy"] == waves if size == ours["allocated"] else ours["occupancy"] <= waves
    return bool(ours["bytes"] == size and ours["llc_occupancy"] == waves and by_granule)


def differences(cpu: str, features: str) -> list[str]:
    kernels = cases(cpu, features)
    text = module(kernels)
    llc = ["llc", f"-mcpu={cpu}", f"-mattr={features}", "-O0", "-o", "-"]
    assembly = run(llc, run(["lds-opt", "rewrite", "-"], text))
    figures = zip(
        *(map(int, re.findall(rf"; {key}: (\d+)", assembly)) for key in ("LDSByteSize", "Occupancy")), strict=True
    )
    found = []
    for case, ours, theirs in zip(kernels, report(text), figures, strict=True):
        if not agrees(case[0], ours, *theirs):
            found.append(f"{case}: ours {ours['occupancy']} and {ours['llc_occupancy']}, llc's {theirs}")
    print(f"{cpu} {features}: {len(kernels)} kernels, {len(found)} differ")
    return found


def main(*cpus: str) -> None:
    modes = ["", "+wavefrontsize64", "+cumode", "+cumode,+wavefrontsize64"]
    runs = [(cpu, mode) for cpu in cpus for mode in (modes if re.match("gfx1[01]|gfx120", cpu) else [""])]
    found = list(itertools.chain.from_iterable(itertools.starmap(differences, runs)))
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
