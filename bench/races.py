"""Runs `lds-opt races` beside Oclgrind, on OpenCL kernels with and without a planted fault."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import measure
import speed
from measure import LDS_OPT

SOURCE = Path(__file__).resolve().parent / "opencl/kernels.cl"
GROUP, ELEMENTS = 256, 16384
# How Oclgrind words each kind of finding.
MESSAGES = {
    "race": r"data race at local",
    "uninitialised": r"[Uu]ninitiali[sz]ed",
    "out-of-bounds": r"Invalid (read|write)",
    "divergent-barrier": r"Work-group divergence",
}


def listed(kinds: Iterable[str]) -> str:
    return ", ".join(sorted(set(kinds))) or "none"


def our_findings(*command: object) -> str:
    [kernel] = json.loads(measure.run(*command, "--format", "json").stdout)["kernels"]
    return kernel["reason"] or listed(finding["kind"] for finding in kernel["findings"])


def their_findings(*command: object) -> str:
    result = measure.run(*command)
    if result.returncode or "FATAL ERROR" in result.stderr:
        return "it fails"
    return listed(kind for kind, message in MESSAGES.items() if re.search(message, result.stderr))


def row(kernel: str, is_faulty: bool, scratch: Path) -> list[str]:
    module, simulation, switch = scratch / "kernels.bc", scratch / "kernel.sim", f"-DFAULTY={int(is_faulty)}"
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={measure.CPU}", "-nogpulib", "-cl-no-stdinc"]
    source = ["-include", SOURCE.with_name("amdgpu.h"), switch, SOURCE]
    clang = ["clang-22", *target, "-O2", "-g", "-emit-llvm", "-c", *source, "-o", module]
    [compiling] = speed.best(3, clang)
    sizes, data = f"{GROUP} 1 1", f"<size={4 * ELEMENTS} range=0:1:{ELEMENTS - 1} int>"
    simulation.write_text("\n".join([str(SOURCE), kernel, sizes, sizes, data, ""]))

    ours = [LDS_OPT, "races", module, "--kernel", kernel]
    theirs = ["oclgrind-kernel", "--data-races", "--uninitialized", "--build-options", switch, simulation]
    our_time, their_time = (usage.cpu_seconds for usage in speed.best(3, ours, theirs, codes=(0, 1)))
    findings = [our_findings(*ours), our_findings(*ours, "--lanes"), their_findings(*theirs)]
    times = [f"{seconds:.2f} s" for seconds in (our_time, our_time + compiling.cpu_seconds, their_time)]
    return [f"{kernel}{', faulty' * is_faulty}", *findings, *times]


def compare(scratch: Path) -> None:
    kernels = re.findall(r"^KERNEL (\w+)", SOURCE.read_text(), re.MULTILINE)
    heading = ["kernel", "races finds", "with --lanes", "Oclgrind finds", "races", "with clang", "Oclgrind"]
    rows = [row(kernel, is_faulty, scratch) for kernel in kernels for is_faulty in (False, True)]
    measure.print_table("races and Oclgrind", [heading, *rows])
