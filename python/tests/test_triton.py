"""Runs against the installed wheel and a real Triton, with no GPU."""

import re

import lds_opt
import lds_opt.triton
import pytest
import triton
from triton_kernels import KERNELS, compile_kernel, counts

GROW = lds_opt.RuleText("must rule grow {\n match v: lds\n layout v as offset => offset + offset / 4096 * 256\n}")


@pytest.fixture(autouse=True)
def clean(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    yield
    lds_opt.triton.disable()


def is_rewritten(kernel):
    return "amdgpu-lds-size" in kernel.asm["llir"]


@pytest.mark.parametrize("buffers", [False, True])
@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_compiles_and_behaves_as_before(name, buffers):
    before = compile_kernel(name, buffers)
    lds_opt.triton.enable(verify=True, promise_launch=buffers)
    after = compile_kernel(name, buffers)
    assert after.asm["hsaco"].startswith(b"\x7fELF") and after.hash != before.hash
    assert is_rewritten(after) == (before.metadata.shared > 0)
    assert re.search(r"\.group_segment_fixed_size: 0\n", after.asm["amdgcn"])
    assert counts(after)["lds_cycles"] <= counts(before)["lds_cycles"]


def test_the_readme_s_recipe(recipe):
    exec(recipe("lds_opt.triton"), {})  # noqa: S102
    assert is_rewritten(compile_kernel("flip"))


def test_the_shared_size_follows_the_rules():
    assert compile_kernel("flip").metadata.shared == 8192
    lds_opt.triton.enable(GROW, verify=True)
    kernel = compile_kernel("flip")
    assert 8192 + 256 <= kernel.metadata.shared <= 8192 + 512
    [checked] = lds_opt.races(kernel.asm["llir"], mcpu="gfx942", group_size=256, dynamic_lds=kernel.metadata.shared)["kernels"]
    assert checked["status"] == "clean"


def test_the_rules_are_part_of_the_cache_key(tmp_path):
    rules = tmp_path / "mine.ldsr"
    rules.write_text("import swizzle")
    hashes = [compile_kernel("flip").hash]
    for sets in ["swizzle", rules, GROW, GROW]:
        lds_opt.triton.enable(sets)
        hashes.append(compile_kernel("flip").hash)
    assert len(set(hashes)) == 4

    lds_opt.triton.enable(rules)
    rules.write_text("import overlay")
    with pytest.raises(lds_opt.Error, match="call it again"):
        compile_kernel("tally")
    lds_opt.triton.enable(rules)
    assert compile_kernel("flip").hash not in hashes
    lds_opt.triton.disable()
    assert compile_kernel("flip").hash == hashes[0]


def test_an_earlier_hook_still_runs(monkeypatch):
    calls = []

    def hook(*arguments):
        calls.append(arguments)
        return "key", "hash"

    monkeypatch.setattr(triton.knobs.runtime, "add_stages_inspection_hook", hook)
    lds_opt.triton.enable()
    assert is_rewritten(compile_kernel("flip")) and any(calls)
    lds_opt.triton.disable()
    assert triton.knobs.runtime.add_stages_inspection_hook is hook


def test_mistakes_show_at_once(monkeypatch):
    with pytest.raises(lds_opt.InputError, match="swizle"):
        lds_opt.triton.enable("swizle")
    monkeypatch.setattr(triton, "__version__", "3.5.1")
    with pytest.raises(lds_opt.Error, match=r"3\.5\.1"):
        lds_opt.triton.enable()
