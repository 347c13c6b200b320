#!/usr/bin/env python3
"""Prints fields of a profile on stdin, a line for each kernel: `show.py name before.barriers variables.0.name`."""

import json
import sys
from typing import Any


def field(value: Any, path: str) -> str:
    for key in path.split("."):
        value = value[int(key)] if isinstance(value, list) else value[key]
    return value if isinstance(value, str) else json.dumps(value)


for kernel in json.load(sys.stdin)["kernels"]:
    print(*(field(kernel, path) for path in sys.argv[1:]))
