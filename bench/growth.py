"""Times modules that grow in one direction, each at two sizes ten times apart.

Usage: growth.py pairs|table|chain SIZE prints one of them.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import measure
import speed

HEAD = 'target triple = "amdgcn-amd-amdhsa"\nattributes #0 = { "target-cpu"="gfx942" }'
BARRIER = """\
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire"""


def variable(name: str, words: int) -> str:
    return f"@{name} = internal addrspace(3) global [{words} x i32] poison"


def pairs(kernels: int, variables: int = 101) -> Iterator[str]:
    """Each kernel uses its own variables two at a time, so that `overlay` can share all but those pairs."""
    for kernel in range(kernels):
        yield from (variable(f"k{kernel}.v{index}", 64 + index % 7) for index in range(variables))
        yield f"define amdgpu_kernel void @k{kernel}(ptr addrspace(1) %out, i32 %n) #0 {{"
        for first in range(0, variables, 2):
            phase = range(first, min(first + 2, variables))
            yield from (f"  store i32 %n, ptr addrspace(3) @k{kernel}.v{index}" for index in phase)
            yield BARRIER
            for index in phase:
                yield f"  %x{index} = load i32, ptr addrspace(3) @k{kernel}.v{index}"
                yield f"  %to{index} = getelementptr i32, ptr addrspace(1) %out, i32 {index}"
                yield f"  store i32 %x{index}, ptr addrspace(1) %to{index}"
            yield BARRIER
        yield "  ret void\n}"


def table(kernels: int, functions: int = 10_000, variables: int = 100) -> Iterator[str]:
    """Each kernel calls through one table of functions, which share the variables."""
    yield from (variable(f"v{index}", 4 + index % 5) for index in range(variables))
    entries = ", ".join(f"ptr @f{index}" for index in range(functions))
    yield f"@table = internal addrspace(4) constant [{functions} x ptr] [{entries}]"
    for index in range(functions):
        yield f"define internal void @f{index}() {{\n  store i32 {index}, ptr addrspace(3) @v{index % variables}"
        yield "  ret void\n}"
    for kernel in range(kernels):
        yield f"define amdgpu_kernel void @k{kernel}(i32 %n) #0 {{"
        yield "  %at = getelementptr ptr, ptr addrspace(4) @table, i32 %n\n  %f = load ptr, ptr addrspace(4) %at"
        yield "  call void %f()\n  ret void\n}"


def chain(depth: int) -> Iterator[str]:
    """One kernel calls a chain of functions, each with a variable of its own."""
    for index in range(depth):
        yield f"@v{index} = internal addrspace(3) global i8 poison"
        yield f"define internal void @f{index}() {{\n  store i8 1, ptr addrspace(3) @v{index}"
        yield (f"  call void @f{index + 1}()\n" if index + 1 < depth else "") + "  ret void\n}"
    yield "define amdgpu_kernel void @k() #0 {\n  call void @f0()\n  ret void\n}"


SHAPES: dict[str, Callable[..., Iterator[str]]] = {"pairs": pairs, "table": table, "chain": chain}


def module(shape: str, *sizes: int) -> str:
    return "\n".join([HEAD, *SHAPES[shape](*sizes), ""])


def compare(scratch: Path) -> None:
    rewrite = ["rewrite", "-o", scratch / "out.bc"]
    cases: list[tuple[str, str, int, list[object]]] = [
        ("`overlay`, N kernels of 101 variables", "pairs", 100, [*rewrite, "--with", "overlay"]),
        ("`default`, N kernels, a table of 10,000 functions, 100 variables", "table", 100, [*rewrite]),
        ("`report --html`, a chain of N calls", "chain", 500, ["report", "--html", scratch / "out.html"]),
    ]
    rows: list[list[object]] = [["work", "N", "time", "memory", "time at 10 N", "memory at 10 N", "growth of time"]]
    for title, shape, size, words in cases:
        paths = [scratch / f"{shape}{count}.ll" for count in (size, 10 * size)]
        for path, count in zip(paths, (size, 10 * size), strict=True):
            path.write_text(module(shape, count))
        small, large = speed.best(2, *([measure.LDS_OPT, *words, path] for path in paths))
        cells = [cell for it in (small, large) for cell in (f"{it.seconds:.2f} s", f"{it.megabytes:,.0f} MiB")]
        rows.append([title, size, *cells, f"{large.seconds / small.seconds:.1f}x"])
    measure.print_table("Growth", rows)


if __name__ == "__main__":
    print(module(sys.argv[1], *map(int, sys.argv[2:])), end="")
