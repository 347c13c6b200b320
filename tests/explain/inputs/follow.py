"""Usage: follow.py IN.ll OPTION...

Follows each piece of advice that `explain` gives, checks that the rule is then applied, and prints the advice.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any


def decisions(module: str, options: list[str]) -> list[dict[str, Any]]:
    command = ["lds-opt", "explain", "-", "--format", "json", *options]
    found: list[dict[str, Any]] = json.loads(subprocess.check_output(command, input=module, text=True))["decisions"]
    return found


def followed(advice: dict[str, Any], module: str) -> tuple[str, list[str]]:
    """The module and the further options after the change. Every line keeps its number."""
    if advice["kind"] == "parameter":
        return module, ["--param", f"{advice['name']}={advice['value']}"]
    if advice["kind"] == "free-bytes":
        array = rf"(@{advice['variable']} = .*\[)(\d+)( x i8\])"
        return re.sub(array, lambda it: f"{it[1]}{int(it[2]) - advice['bytes']}{it[3]}", module), []
    attributes = f'"target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,{advice["size"]}"'
    return re.sub(rf"(@{advice['kernel']}\(.*\)) #\d+", rf"\1 {attributes}", module), []


def site(decision: dict[str, Any]) -> tuple[str, str]:
    return decision["rule"], decision["site"]


def main(path: str, *options: str) -> None:
    module = Path(path).read_text()
    for decision in decisions(module, list(options)):
        for advice in decision["advice"]:
            changed, more = followed(advice, module)
            outcomes = [it["outcome"] for it in decisions(changed, [*options, *more]) if site(it) == site(decision)]
            if outcomes != ["applied"]:
                sys.exit(f"{site(decision)} is {outcomes} after: {advice['message']}")
            print(f"{decision['rule']} on {decision['site']}: {advice['message']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
