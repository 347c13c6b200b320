"""Runs against the installed wheel."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import lds_opt
import pandas
import pytest
from lds_opt import results

COMMAND = Path(sys.executable).with_name("lds-opt")


@pytest.fixture
def transpose(root):
    return (root / "tests/profile/inputs/transpose.ll").read_text()


@pytest.fixture
def bitcode(root):
    return (root / "tests/rewrite/formats/inputs/llvm19.bc").read_bytes()


def test_the_readme_s_recipe(recipe, root, tmp_path, monkeypatch, capsys):
    shutil.copy(root / "tests/profile/inputs/transpose.ll", tmp_path / "kernel.ll")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(recipe("pandas"), names)  # noqa: S102
    assert "bank_conflicts" in capsys.readouterr().out
    assert names["rewritten"] != lds_opt.rewrite(names["ir"])


def test_text_gives_text_and_bitcode_gives_bitcode(transpose, bitcode):
    assert '"amdgpu-lds-size"="4096"' in lds_opt.rewrite(transpose)
    assert lds_opt.rewrite(bitcode, mcpu="gfx942").startswith(b"BC")
    assert b"amdgpu-lds-size" in lds_opt.rewrite(bitcode, mcpu="gfx942", emit_for=19)


def test_it_is_the_command(transpose):
    printed = subprocess.check_output([COMMAND, "rewrite", "-", "--with", "swizzle"], input=transpose, text=True)
    assert lds_opt.rewrite(transpose, with_="swizzle", verify=True) == printed


def test_rules_may_be_text(transpose):
    rule = "param gap: int = 4\nrule pad {\n match v: lds\n layout v as offset => offset + offset / 128 * gap\n}"
    options = {"with_": [lds_opt.RuleText(rule)], "param": {"gap": 8}}
    [kernel] = lds_opt.report(transpose, **options)["kernels"]
    assert 4096 + 31 * 8 <= kernel["bytes"] <= 4096 + 32 * 8
    decisions = pandas.DataFrame(lds_opt.explain(transpose, rule="pad", **options)["decisions"])
    assert list(decisions.outcome) == ["applied"]


def test_profile_compares(transpose):
    [kernel] = lds_opt.profile(transpose, lds_opt.rewrite(transpose, with_="swizzle"))["kernels"]
    assert kernel["bank_conflicts"] == 0 < kernel["before"]["bank_conflicts"]


def test_a_race_is_a_result(transpose):
    assert not lds_opt.races(transpose)["kernels"][0]["findings"]
    racy = transpose.replace("call void @llvm.amdgcn.s.barrier()", "")
    assert "race" in set(pandas.json_normalize(lds_opt.races(racy)["kernels"], "findings").kind)


def test_errors_hold_the_diagnostic(transpose):
    with pytest.raises(lds_opt.InputError, match=r"<stdin>:1:") as caught:
        lds_opt.report("define nonsense")
    assert caught.value.code == "lds::input" and caught.value.diagnostics[0]["help"]
    with pytest.raises(lds_opt.RefusedError) as caught:
        lds_opt.rewrite(transpose.replace("addrspace(3) global [", "addrspace(3) global [9900"))
    assert caught.value.code == "lds::over-limit"
    with pytest.raises(lds_opt.InputError, match="--no-such"):
        lds_opt.rewrite(transpose, no_such=1)
    with pytest.raises(lds_opt.InputError, match="pathlib"):
        lds_opt.rewrite("kernel.ll")


def test_warnings_are_python_s(transpose):
    with pytest.warns(lds_opt.LdsWarning, match="no such parameter") as caught:
        lds_opt.report(transpose, arg={"absent": 1})
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("ignore")
def test_damaged_input_is_an_exception(bitcode):
    chance, refused = random.Random(1), 0
    for _ in range(150):
        damaged = bytearray(bitcode)
        for _ in range(3):
            damaged[chance.randrange(40, len(damaged))] = chance.randrange(256)
        try:
            lds_opt.rewrite(bytes(damaged), mcpu="gfx942")
        except (lds_opt.InputError, lds_opt.RefusedError):
            refused += 1
    assert refused > 50


def test_the_command_can_start_itself(root, tmp_path):
    (tmp_path / "signal.py").write_text("raise SystemExit('a file in the current folder was imported')")
    command = [COMMAND, "batch", root / "tests/batch/inputs/corpus", "-o", "out"]
    assert "0 failed" in subprocess.check_output(command, cwd=tmp_path, text=True)
    compiler = ["clang-19", "-xhip", "-O2", "-nogpuinc", "-nogpulib", "--offload-arch=gfx942", "-fgpu-rdc", "-fPIC"]
    link = ["-shared", "-no-hip-rt", root / "examples/large_tiles.hip"]
    subprocess.run([COMMAND, "cc", "--", *compiler, *link], cwd=tmp_path, check=True)


def test_it_needs_no_llvm_of_the_system():
    package = Path(lds_opt.__file__).parent
    loaded = subprocess.check_output(["ldd", next(package.glob("_native*.so"))], text=True)
    [llvm] = [line for line in loaded.splitlines() if "libLLVM" in line]
    assert str(package.parent) in llvm
    assert "libLLVM" not in Path("/proc/self/maps").read_text()


@pytest.mark.parametrize(
    ("schema", "part", "typed"),
    [
        ("explain", None, results.Explanation),
        ("explain", "Decision", results.Decision),
        ("report", None, results.Report),
        ("report", "Kernel", results.Frame),
        ("profile", None, results.Profile),
        ("profile", "Kernel", results.ComparedCounts),
        ("races", None, results.Races),
        ("races", "Kernel", results.Checked),
        ("races", "Finding", results.Finding),
    ],
)
def test_the_types_follow_the_schemas(root, schema, part, typed):
    whole = json.loads((root / f"schemas/{schema}.schema.json").read_text())
    assert set(typed.__annotations__) == set((whole["$defs"][part] if part else whole)["properties"])


def test_a_type_checker_sees_the_types(tmp_path):
    lines = ["import lds_opt", "lds_opt.rewrite('', group_size=(8, 8)).upper()", "lds_opt.report('')['kernels'][0]['byte']"]
    (tmp_path / "user.py").write_text("\n".join(lines))
    checked = subprocess.run([sys.executable, "-m", "mypy", "--strict", "user.py"], cwd=tmp_path, capture_output=True, check=False)
    assert b'user.py:3: error: TypedDict "Frame" has no key "byte"' in checked.stdout
    assert b"Found 1 error" in checked.stdout
