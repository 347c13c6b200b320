"""Applies rules to each kernel that Triton compiles for an AMD GPU."""

from __future__ import annotations

import importlib
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._run import results, run
from .errors import Error
from .options import RuleSet, flags

# What the LLVM of each release of Triton reads. The later ones read all of LLVM 22's text.
EMIT_FOR = {"3.6": "22.0", "3.7": None, "3.8": None, "3.9": None}
# It does not ask the hook for a part of its cache key.
UNKEYED = "3.6"

Stage = Callable[[Any, dict[str, Any]], str]


def enable(
    rules: RuleSet | Sequence[RuleSet] = "optimize",
    *,
    param: Mapping[str, object] | None = None,
    cost: str | os.PathLike[str] | None = None,
    verify: bool = False,
    promise_launch: bool = False,
) -> None:
    """Rewrites the kernels that are compiled from now on, with these sets on top of `default`.

    Call it before the first launch. A later call replaces this one. `verify` raises if a kernel behaves differently,
    and `promise_launch` lets rules rely on the number of warps, at the price of a check on entry.
    """
    triton = importlib.import_module("triton")
    release = ".".join(triton.__version__.split(".")[:2])
    if release not in EMIT_FOR:
        # Text that Triton cannot parse ends its process.
        raise Error(f"lds-opt knows what Triton {', '.join(EMIT_FOR)} read, but this is {triton.__version__}")
    hook = _Hook(release, {"with": rules, "param": param, "cost": cost, "verify": verify}, promise_launch)
    disable()
    hook.install()


def disable() -> None:
    """Undoes `enable`."""
    hook = _runtime().add_stages_inspection_hook
    if isinstance(hook, _Hook):
        hook.uninstall()


def _runtime() -> Any:
    return importlib.import_module("triton").knobs.runtime


def _backend() -> Any:
    return importlib.import_module("triton.backends").backends["amd"].compiler


class _Hook:
    def __init__(self, release: str, options: Mapping[str, object], promise_launch: bool) -> None:
        self.release, self.options, self.promise_launch = release, options, promise_launch
        self.cwd = os.getcwd()
        self.key = self.fingerprint()

    def install(self) -> None:
        # Triton has room for one hook, so this one calls the one that it displaces.
        self.earlier, self.backend_hash = _runtime().add_stages_inspection_hook, _backend().hash
        _runtime().add_stages_inspection_hook = self
        if self.release == UNKEYED:
            _backend().hash = lambda backend: self.backend_hash(backend) + self.key

    def uninstall(self) -> None:
        _runtime().add_stages_inspection_hook, _backend().hash = self.earlier, self.backend_hash

    def fingerprint(self) -> str:
        with tempfile.TemporaryDirectory(prefix="lds-opt-") as folder:
            digest = run(["fingerprint", *flags(self.options, Path(folder))], cwd=self.cwd)
        return f"lds-opt-{digest.decode().strip()}-{self.promise_launch}"

    def __call__(self, *arguments: Any) -> tuple[str, str] | None:
        """Without arguments, gives a part of the cache key and its hash. Else it changes the stages."""
        earlier = self.earlier(*arguments) if self.earlier else None
        if not arguments:
            key, digest = earlier or ("", "")
            return f"{key}{self.key}", f"{digest}{self.key}"
        backend, stages, options = arguments[:3]
        if backend.target.backend == "hip":
            make: Stage = stages["llir"]
            stages["llir"] = lambda source, metadata: self.rewrite(make(source, metadata), options, metadata)
        return None

    def rewrite(self, text: str, triton_options: Any, metadata: dict[str, Any]) -> str:
        if self.fingerprint() != self.key:
            # The result would be cached under the key of other rules.
            raise Error("the rules have changed since lds_opt.triton.enable() was called; call it again")
        launch = {
            "mcpu": triton_options.arch,
            "group_size": metadata["num_warps"] * triton_options.warp_size,
            "promise_launch": self.promise_launch,
            "dynamic_lds": metadata["shared"],
            "resize_dynamic_lds": True,
        }
        reader = {"emit_for": EMIT_FOR[self.release], "stdin_name": "Triton's llir"}
        result = results("rewrite", [text], {**self.options, **launch, **reader}, self.cwd)
        metadata["shared"] = max(kernel["bytes"] for kernel in result["kernels"])
        rewritten: str = result["module"].decode()
        return rewritten
