"""Finds the end-to-end tests: every file here with a RUN line. See README.md beside this file."""

import os
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Any

import lit.formats  # type: ignore[import-not-found]

if TYPE_CHECKING:
    config: Any = None
    lit_config: Any = None

tests = Path(__file__).resolve().parent
binary = Path(lit_config.params.get("lds_opt", tests.parent / "target/debug/lds-opt")).resolve()
llvm = subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()

config.name = "lds-opt"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".test"]
config.excludes = ["inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(binary.parent / "lit")
config.environment["PATH"] = os.pathsep.join([str(binary.parent), str(tests / "tools"), llvm, os.environ["PATH"]])
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["UPDATE_EXPECT"] = os.environ.get("UPDATE_EXPECT", "")
config.environment["BACK_ENDS"] = "19=llc-19 " + lit_config.params.get("back_ends", "")
config.substitutions.append(("%root", str(tests.parent)))
# Cargo always leaves the plugin in `deps`, even when it builds it only for the tests.
config.substitutions.append(("%plugin", str(binary.parent / "deps/liblds_opt_plugin.so")))
