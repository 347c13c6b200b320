#!/usr/bin/env python3
"""Compares the widths that `profile` counts with the opcodes that `llc` picks: `widths.py CPU [FEATURES]`."""

import json
import re
import subprocess
import sys
from collections import Counter

TYPES = ["i8", "i16", "i32", "i64", "<2 x half>", "<4 x half>", "<8 x half>", "<4 x i8>"]
TYPES += [f"<{count} x float>" for count in (2, 3, 4, 5, 6, 7, 8, 16)] + ["<2 x double>", "<3 x double>"]
LDS, GLOBAL = "ptr addrspace(3)", "ptr addrspace(1)"
OPCODE = re.compile(r"\tds_(read|load|write|store)(2|_2addr)?(?:st64|_stride64)?_[biu](\d+)")
FLAT = re.compile(r"\tflat_store_(?:dwordx(\d)|b(\d+))")


def bodies(align: int, is_usual: bool) -> dict[str, str]:
    """Copies, flat pointers and odd sizes are modelled only where misaligned accesses stay whole."""
    found = {}
    for ty in TYPES + ["<3 x half>", "<3 x i8>"] * is_usual:
        found[f"load {ty}"] = f"%v = load {ty}, {LDS} %p, align {align}\n store {ty} %v, {GLOBAL} %g"
        found[f"store {ty}"] = f"%v = load {ty}, {GLOBAL} %g\n store {ty} %v, {LDS} %p, align {align}"
    for ty in ("i64", "<4 x float>") * is_usual:
        cast = f"%flat = addrspacecast {LDS} %p to ptr\n"
        found[f"flat {ty}"] = f"{cast} store volatile {ty} zeroinitializer, ptr %flat, align {align}"
    for size in (8, 12, 16, 20, 24, 28, 48) * (is_usual and align >= 4):
        lds, other = f"{LDS} align {align} %p", f"{GLOBAL} align {align} %g"
        found[f"copy in {size}"] = f"call void @llvm.memcpy.p3.p1.i32({lds}, {other}, i32 {size}, i1 false)"
        found[f"copy out {size}"] = f"call void @llvm.memcpy.p1.p3.i32({other}, {lds}, i32 {size}, i1 false)"
        found[f"fill {size}"] = f"call void @llvm.memset.p3.i32({lds}, i8 1, i32 {size}, i1 false)"
    return {f"{name} align {align}": body for name, body in found.items()}


def module(cpu: str, features: str) -> str:
    text = 'target triple = "amdgcn-amd-amdhsa"\n@lds = internal addrspace(3) global [4096 x i8] poison, align 16\n'
    for align in (1, 2, 4, 8, 16):
        for name, body in bodies(align, cpu != "gfx1010" and not features).items():
            text += f'define amdgpu_kernel void @"{name}"({GLOBAL} %base, i32 %stride) #0 {{\n'
            text += " %lane = call i32 @llvm.amdgcn.workitem.id.x()\n %offset = mul i32 %lane, %stride\n"
            text += f" %p = getelementptr i8, {LDS} @lds, i32 %offset\n"
            text += f" %g = getelementptr i8, {GLOBAL} %base, i32 %offset\n {body}\n ret void\n}}\n"
    return text + f'attributes #0 = {{ "target-cpu"="{cpu}" "target-features"="{features}" }}\n'


def run(command: str, stdin: str) -> str:
    return subprocess.run(command.split(), input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def main(cpu: str, features: str = "") -> None:
    lowered = run("lds-opt rewrite -", module(cpu, features))
    issued: dict[str, Counter[int]] = {}
    for function in run(f"llc -O2 -mcpu={cpu}", lowered).split("-- Begin function ")[1:]:
        widths = issued[function.splitlines()[0]] = Counter()
        for _, pair, bits in OPCODE.findall(function):
            widths[int(bits) // 8] += 2 if pair else 1
        widths.update(4 * int(words) if words else int(bits) // 8 for words, bits in FLAT.findall(function))
    profile = run("lds-opt profile - --group-size 32 --arg stride=64 --format json --strict", lowered)
    kernels = json.loads(profile)["kernels"]
    for kernel in kernels:
        counted: Counter[int] = Counter()
        for access in kernel["accesses"]:
            counted.update({int(width): count for width, count in access["widths"].items()})
        if counted != issued[kernel["name"]] or not counted:
            print(f"{kernel['name']}: counted {dict(counted)}, but llc issues {dict(issued[kernel['name']])}")
    print(f"compared {len(kernels)} kernels")


main(*sys.argv[1:])
