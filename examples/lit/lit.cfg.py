"""A test suite that calls lds-opt and LLVM 22's tools. Run it with /usr/lib/llvm-22/bin/lit."""

import os
from typing import TYPE_CHECKING, Any

import lit.formats  # type: ignore[import-not-found]

if TYPE_CHECKING:
    config: Any = None

config.name = "my-rules"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest()
config.environment["PATH"] = os.pathsep.join(["/usr/lib/llvm-22/bin", os.environ["PATH"]])
