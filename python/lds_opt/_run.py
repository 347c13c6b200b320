"""Runs the command in a process of its own: LLVM ends its process on damaged input, and the caller's may hold
another LLVM."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._command import RESTART
from .errors import Diagnostic, InputError, InternalError, LdsWarning, RefusedError
from .options import Module, flags

# A warning is blamed on the line that called the package.
CALLER = 4
UNUSABLE = 2


def results(command: str, modules: Sequence[Module], options: Mapping[str, object], cwd: str | None = None) -> Any:
    """The command's JSON. For `rewrite`, its `module` holds the output."""
    with tempfile.TemporaryDirectory(prefix="lds-opt-") as name:
        folder = Path(name)
        (first, data), *rest = (_input(module) for module in modules)
        # Only one can come on stdin.
        others = [path if more is None else _saved(more, folder / "after") for path, more in rest]
        output = ["--output", str(folder / "output")] if command == "rewrite" else []
        words = [command, "--format=json", *output, *flags(options, folder), "--", first, *others]
        result = json.loads(run(words, data, cwd))
        if output:
            result["module"] = (folder / "output").read_bytes()
        return result


def run(words: Sequence[str], data: bytes | None = None, cwd: str | None = None) -> bytes:
    """What `lds-opt WORDS` prints, given `data` on stdin."""
    command = [sys.executable, *RESTART, "--message-format=json", *words]
    done = subprocess.run(command, input=data or b"", capture_output=True, check=False, cwd=cwd)
    text, diagnostics = _messages(done.stderr)
    if done.returncode < 0 or "lds-opt: internal error" in text:
        raise InternalError(text or f"lds-opt was ended by signal {-done.returncode}", diagnostics)
    # `races` prints its findings, and then exits with 1.
    if done.returncode != 0 and not done.stdout:
        raise (InputError if done.returncode == UNUSABLE else RefusedError)(text, diagnostics)
    for diagnostic in diagnostics:
        if diagnostic["severity"] == "warning":
            warnings.warn(diagnostic["rendered"].strip(), LdsWarning, stacklevel=CALLER)
    return done.stdout


def _input(module: Module) -> tuple[str, bytes | None]:
    if isinstance(module, os.PathLike):
        return os.path.join(os.curdir, module), None
    if isinstance(module, (bytes, bytearray, memoryview)):
        return "-", bytes(module)
    if not isinstance(module, str):
        raise TypeError(f"a module is str, bytes or a path, not {type(module).__name__}")
    if "\n" not in module and module.endswith((".ll", ".bc", ".o")):
        raise InputError(f"a str is the text of a module; to read a file, pass pathlib.Path({module!r})")
    return "-", module.encode(errors="surrogatepass")


def _saved(data: bytes, path: Path) -> str:
    path.write_bytes(data)
    return str(path)


def _messages(stderr: bytes) -> tuple[str, list[Diagnostic]]:
    """All of it as text, and the lines that are diagnostics."""
    text, diagnostics = "", []
    for line in stderr.splitlines(keepends=True):
        if line.startswith(b'{"version"'):
            diagnostics.append(json.loads(line))
            text += diagnostics[-1]["rendered"]
        else:
            text += line.decode(errors="replace")
    return text.strip("\n"), diagnostics
