"""Triton kernels that use LDS in different ways, and how to compile them with no GPU."""

import lds_opt.triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def product(left, right, out, depth, SIZE: tl.constexpr):
    lanes = tl.arange(0, SIZE)
    total = tl.zeros((SIZE, SIZE), tl.float32)
    for step in range(0, depth, SIZE):
        a = tl.load(left + lanes[:, None] * depth + (step + lanes)[None, :])
        b = tl.load(right + (step + lanes)[:, None] * SIZE + lanes[None, :])
        total = tl.dot(a, b, total)
    tl.store(out + lanes[:, None] * SIZE + lanes[None, :], total)


@triton.jit
def log_sum(values, out, count, SIZE: tl.constexpr):
    at = tl.arange(0, SIZE)
    row = tl.load(values + tl.program_id(0) * count + at, mask=at < count, other=-float("inf"))
    top = tl.maximum(tl.max(row, 0), -1e30)
    tl.store(out + tl.program_id(0), top + 0.1 * tl.log(tl.sum(tl.exp(row - top), 0)))


@triton.jit
def flip(values, out, SIZE: tl.constexpr):
    lanes = tl.arange(0, SIZE)
    at = lanes[:, None] * SIZE + lanes[None, :]
    tl.store(out + at, tl.trans(tl.load(values + at)) * 0.3)


@triton.jit
def running_total(values, out, SIZE: tl.constexpr):
    at = tl.arange(0, SIZE)
    tl.atomic_add(out + at, tl.cumsum(tl.load(values + at), 0))


@triton.jit
def tally(values, out, SIZE: tl.constexpr):
    tl.store(out + tl.arange(0, 64), tl.histogram(tl.load(values + tl.arange(0, SIZE)), 64))


@triton.jit
def double(values, out, SIZE: tl.constexpr):
    at = tl.arange(0, SIZE)
    tl.store(out + at, tl.load(values + at) * 2)


KERNELS = {
    "product": (product, {"left": "*fp16", "right": "*fp16", "out": "*fp32", "depth": "i32"}, 64),
    "log_sum": (log_sum, {"values": "*fp32", "out": "*fp32", "count": "i32"}, 1024),
    "flip": (flip, {"values": "*fp16", "out": "*fp16"}, 64),
    "running_total": (running_total, {"values": "*fp32", "out": "*fp32"}, 1024),
    "tally": (tally, {"values": "*i32", "out": "*i32"}, 1024),
    "double": (double, {"values": "*bf16", "out": "*bf16"}, 256),
}


def compile_kernel(name, buffers=False):
    """With `buffers`, pointers are aligned and into small tensors, as in most launches; Triton then uses buffer loads."""
    function, signature, size = KERNELS[name]
    hints = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
    pointers = [index for index, kind in enumerate(signature.values()) if kind.startswith("*")]
    attributes = {(index,): hints for index in pointers if buffers}
    source = triton.compiler.ASTSource(function, {**signature, "SIZE": "constexpr"}, {"SIZE": size}, attributes)
    return triton.compile(source, target=GPUTarget("hip", "gfx942", 64))


def counts(kernel):
    launch = {"group_size": kernel.metadata.num_warps * 64, "dynamic_lds": kernel.metadata.shared}
    return lds_opt.profile(kernel.asm["llir"], mcpu="gfx942", **launch)["kernels"][0]


if __name__ == "__main__":
    columns = ["lds_cycles", "bank_conflicts", "barriers"]
    print("kernel", "shared", *columns, sep=" | ")
    for name in KERNELS:
        lds_opt.triton.disable()
        both = [compile_kernel(name, buffers=True)]
        lds_opt.triton.enable(promise_launch=True, verify=True)
        both.append(compile_kernel(name, buffers=True))
        before, after = ([kernel.metadata.shared, *map(counts(kernel).get, columns)] for kernel in both)
        print(name, *(a if a == b else f"{a} → {b}" for a, b in zip(before, after, strict=True)), sep=" | ")
