"""Builds the benchmark's inputs under target/bench, and prints lds-opt's figures beside LLVM's."""

import argparse
import subprocess
from pathlib import Path

import counts
import gains
import gencase
import growth
import measure
import quality
import races
import speed

WORK = measure.ROOT / "target/bench"
SOURCES = Path(__file__).resolve().parent / "corpus"
BUILDS = [
    ("app_dispatch", "gfx90a", "-O2"),
    ("app_dispatch", "gfx1030", "-O0"),
    ("app_dynamic", "gfx90a", "-O2"),
    ("app_dynamic", "gfx942", "-O0"),
    ("app_layers", "gfx942", "-O2"),
    ("app_layers", "gfx1100", "-O2"),
    ("app_layers", "gfx90a", "-O0"),
    ("app_many", "gfx90a", "-O2"),
    ("app_tiles", "gfx942", "-O2"),
    ("app_tiles", "gfx1100", "-O2"),
]


def build(source: str, cpu: str, level: str) -> Path:
    module = WORK / "corpus" / f"{source}.{cpu}.{level[1:]}.bc"
    module.parent.mkdir(parents=True, exist_ok=True)
    device = ["--offload-device-only", "--no-gpu-bundle-output", f"--offload-arch={cpu}", "-nogpuinc", "-nogpulib"]
    language = ["-x", "hip", "-std=c++17", "-fdeclspec", "-I.", f"-cuid={source}"]
    command = ["clang-22", *language, *device, level, "-emit-llvm", "-c", f"{source}.hip", "-o", str(module)]
    subprocess.run(command, cwd=SOURCES, check=True)
    return module


def generate(folder: str, seed: int, kernels: int | None = None) -> Path:
    module = WORK / folder / f"seed{seed}.bc"
    if not module.exists():
        module.parent.mkdir(parents=True, exist_ok=True)
        # opt, unlike llvm-as, adds the data layout that real bitcode has.
        text = gencase.generate(seed, kernels)[0]
        subprocess.run(["opt-22", "-passes=verify", "-o", module], input=text, text=True, check=True)
    return module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["quality", "gains", "speed", "growth"])
    parser.add_argument("--corpus", type=Path, default=measure.ROOT.parent / "shared/corpus", help="more .bc files")
    parser.add_argument("--kernels", type=Path, default=measure.ROOT.parent / "shared/kernels", help="and a manifest")
    arguments = parser.parse_args()

    if arguments.only in (None, "growth"):
        WORK.mkdir(parents=True, exist_ok=True)
        growth.compare(WORK)
    if arguments.only == "growth":
        return
    corpora = {"Own sources": measure.in_parallel(lambda settings: build(*settings), BUILDS)}
    if external := sorted(arguments.corpus.glob("*.bc")):
        corpora["External corpus"] = external
    kernels = sorted(arguments.kernels.glob("*.bc"))
    if kernels and arguments.only in (None, "gains"):
        gains.compare_optimize(kernels)
        gains.compare_each_kernel(kernels, WORK)
        gains.compare_time(kernels, WORK)
        gains.compare_simplification(kernels)
    if arguments.only == "gains":
        return
    generated = measure.in_parallel(lambda seed: generate("generated", seed), range(1000))
    if arguments.only != "speed":
        for title, modules in {**corpora, "Real kernels": kernels, "Generated": generated[:200]}.items():
            if modules:
                quality.compare(title, modules, WORK / f"{title.split()[0].lower()}.csv")
    if arguments.only != "quality":
        large = {kernels: generate(f"kernels{kernels}", 1, kernels) for kernels in (1000, 10000)}
        speed.compare(corpora, WORK / "generated", large, WORK)
        counts.compare(kernels, arguments.kernels / "MANIFEST.tsv")
        races.compare(WORK)


if __name__ == "__main__":
    main()
