"""Usage: find-cycles.py SRC... Fails if files of a crate import each other, directly or not.

A module and the files under it count as one job, so what those import from each other is left out.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Name = tuple[str, ...]
USE = re.compile(r"^(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)


def spelled_out(tree: str) -> list[Name]:
    """The paths of `a::{b, c::{d, e}}`."""
    tree = re.sub(r" as \w+|\s", "", tree)
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        tree = tree.replace(group[0], ",".join(group[1] + item for item in group[2].split(",") if item), 1)
    return [tuple(path.split("::")) for path in tree.split(",")]


class Crate:
    def __init__(self, source: Path) -> None:
        self.texts: dict[Name, str] = {}
        for file in source.rglob("*.rs"):
            name = file.relative_to(source).with_suffix("").parts
            self.texts[name[:-1] if name[-1] in ("mod", "lib") else name] = file.read_text().split("#[cfg(test)]")[0]
        self.exports = {
            (*module, path[-1]): (*module, *path)
            for module, text in self.texts.items()
            for is_public, tree in USE.findall(text)
            for path in spelled_out(tree)
            if is_public and (*module, path[0]) in self.texts
        }

    def home(self, path: Name) -> Name:
        """The module that defines an item."""
        length = max(length for length in range(len(path) + 1) if path[:length] in self.texts)
        exported = self.exports.get(path[: length + 1]) if length < len(path) else None
        return self.home(exported) if exported else path[:length]

    def imports(self, module: Name) -> Iterator[Name]:
        trees = [tree for _, tree in USE.findall(self.texts[module])]
        trees += re.findall(r"\b(?:crate|super)(?:::\w+)+", USE.sub("", self.texts[module]))
        for first, *rest in (path for tree in trees for path in spelled_out(tree)):
            if first in ("crate", "super"):
                other = self.home((*(module[:-1] if first == "super" else ()), *rest))
                if other != module[: len(other)] and module != other[: len(module)]:
                    yield other


for folder in sys.argv[1:]:
    crate = Crate(Path(folder))
    try:
        graphlib.TopologicalSorter({module: set(crate.imports(module)) for module in crate.texts}).prepare()
    except graphlib.CycleError as error:
        sys.exit(f"{folder}: files import each other: {', '.join('/'.join(module) for module in error.args[1])}")
