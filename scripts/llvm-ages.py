#!/usr/bin/env python3
"""Prints engine/llvm/src/dialect/ages.txt: the processors, features and intrinsics that an older LLVM lacks.

Usage: llvm-ages.py PREFIX19 PREFIX20 PREFIX21 PREFIX22, each an install of LLVM with its headers, llc and llvm-tblgen.
"""

import json
import re
import subprocess
import sys
from typing import Any

OLDEST = 19
HEADER = """\
# What LLVM 22 has and LLVM 19 lacks, or has with other types: the first release that has it, its kind and its name.
# Made by scripts/llvm-ages.py."""

Types = list[str]


def intrinsics(prefix: str) -> dict[str, Types]:
    """The result and parameter types of the generic and the AMDGPU intrinsics."""
    include = f"{prefix}/include"
    command = [f"{prefix}/bin/llvm-tblgen", "--dump-json", "-I", include, f"{include}/llvm/IR/Intrinsics.td"]
    records: dict[str, Any] = json.loads(subprocess.check_output(command))

    def spelled(reference: dict[str, str]) -> str:
        record = records[reference["def"]]
        if record["isAny"] or record.get("Number") is not None:
            return "any"
        return f"ptr {record['Sig'][1:]}" if "LLVMQualPointerType" in record["!superclasses"] else record["VT"]["def"]

    found = {}
    for key in records["!instanceof"]["Intrinsic"]:
        record = records[key]
        if record["TargetPrefix"] in ("", "amdgcn"):
            name = record["LLVMName"] or "llvm" + key.removeprefix("int").replace("_", ".")
            found[f"intrinsic {name}"] = [*map(spelled, record["RetTypes"]), "(", *map(spelled, record["ParamTypes"])]
    return found


def names(prefix: str) -> dict[str, Types]:
    command = [f"{prefix}/bin/llc", "-mtriple=amdgcn", "-mcpu=help"]
    listed = subprocess.run(command, input="", capture_output=True, text=True, check=False).stderr
    parts = zip(("processor", "feature"), listed.split("Available features"))
    return {f"{kind} {name}": [] for kind, part in parts for name in re.findall(r"^  (\S+) +- ", part, re.MULTILINE)}


def is_alike(old: Types | None, new: Types) -> bool:
    """A reader renames an overloaded intrinsic by its types, so a type that has become overloaded is no change."""
    return old is not None and len(old) == len(new) and all(a == b or "any" in (a, b) for a, b in zip(old, new))


def main() -> None:
    releases = [names(prefix) | intrinsics(prefix) for prefix in sys.argv[1:]]
    print(HEADER)
    for name, types in sorted(releases[-1].items()):
        unlike = [index for index, release in enumerate(releases) if not is_alike(release.get(name), types)]
        if unlike:
            print(OLDEST + unlike[-1] + 1, name)


if __name__ == "__main__":
    main()
