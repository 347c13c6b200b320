"""Holds `--emit-for` to the older back ends: on real IR, each gives every kernel the LDS that llc-22 gives it.

Usage: older.py RELEASE=LLC...
"""

import sys
from pathlib import Path

import measure
from faults import MANIFEST, SHARED, manifest_rows

BACK_ENDS = dict(argument.split("=", 1) for argument in sys.argv[1:])
Sizes = dict[str, int]


def compiled(llc: str, ir: str) -> Sizes | str:
    """Each kernel's LDS, or else what the back end said."""
    done = measure.run(llc, "-O2", f"-mcpu={measure.cpu_of(ir)}", stdin=ir)
    if done.returncode != 0 or "not a recognized" in done.stderr:
        return done.stderr[:300] or "it crashed"
    return {name: it["group_segment_fixed_size"] for name, it in measure.kernel_metadata(done.stdout).items()}


def differences(case: tuple[Path, list[str]]) -> list[str]:
    path, options = case
    expected, wrong = compiled("llc-22", measure.ours(path, *options) or ""), []
    if isinstance(expected, str) or not expected:
        return [f"{path.name} gives no kernels with llc-22: {expected}"]
    for release, llc in BACK_ENDS.items():
        ir = measure.ours(path, *options, "--emit-for", release)
        found = "it is refused" if ir is None else compiled(llc, ir)
        if isinstance(found, str):
            wrong.append(f"{path.name} for {release}: {found}")
        elif found != expected:
            unlike = {name: (size, found.get(name)) for name, size in expected.items() if found.get(name) != size}
            wrong.append(f"{path.name} has other sizes with {release}: {unlike}")
    return wrong


def main() -> None:
    cases: list[tuple[Path, list[str]]] = [(path, []) for path in sorted((SHARED / "corpus").glob("*.bc"))]
    cases = [*cases, *((path, ["--with", "optimize", "--launch", str(MANIFEST)]) for path in manifest_rows())]
    wrong = [line for lines in measure.in_parallel(differences, cases) for line in lines]
    print(*wrong, f"--emit-for {', '.join(BACK_ENDS)}: {len(cases)} modules, {len(wrong)} faults", sep="\n")
    sys.exit(bool(wrong) or not BACK_ENDS)


if __name__ == "__main__":
    main()
