#!/usr/bin/env python3
"""Prints a line for each kernel of the JSON on stdin: its name, its status, and each finding's kind, cause and variable."""

import json
import sys

for kernel in json.load(sys.stdin)["kernels"]:
    findings = (f"{it['kind']}/{it['cause']}:{it['variable'] or '-'}" for it in kernel["findings"])
    print(kernel["name"], kernel["status"], *findings)
