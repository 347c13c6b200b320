"""Usage: damage.py BITCODE COUNT. Rewrites seeded, damaged copies of the file, and checks how each run ends."""

import random
import subprocess
import sys
from collections import Counter
from pathlib import Path


def damaged(whole: bytes, seed: int) -> bytes:
    """One copy in eight is cut short, and the others have up to four bytes changed."""
    chance = random.Random(seed)
    if seed % 8 == 0:
        return whole[: chance.randrange(len(whole)) // 4 * 4]
    copy = bytearray(whole)
    for _ in range(chance.choice([1, 1, 2, 4])):
        copy[chance.randrange(len(copy))] ^= chance.randrange(1, 256)
    return bytes(copy)


def ending(seed: int) -> str:
    """Damage may leave a valid module, so success and refusal are both right."""
    run = subprocess.run(["lds-opt", "rewrite", "in.bc", "-o", "out.ll"], capture_output=True, check=False)
    said = run.stderr.decode(errors="replace")
    context = f"seed {seed}: exit code {run.returncode}\n{said}"
    left = {path.name for path in Path().iterdir()}
    assert run.returncode in (0, 1, 2), context
    assert left == ({"in.bc", "out.ll"} if run.returncode == 0 else {"in.bc"}), context
    assert run.returncode == 0 or "in.bc" in said, context
    assert not any(words in said for words in ["internal error", "Stack dump", "LLVM ERROR", "terminate"]), context
    Path("out.ll").unlink(missing_ok=True)
    return f"exit {run.returncode}" + (" after a crash" if "LLVM crashed" in said else "")


def main() -> None:
    whole = Path(sys.argv[1]).read_bytes()
    endings: Counter[str] = Counter()
    for seed in range(int(sys.argv[2])):
        Path("in.bc").write_bytes(damaged(whole, seed))
        endings[ending(seed)] += 1
    for name, count in sorted(endings.items()):
        print(f"{name}: {count}")


main()
